<script setup>
import { lines, store } from './store.js';
</script>

<template>
  <header>
    <nav>
      <RouterLink truth="shop link" to="/">{{ $t('shop.title') }}</RouterLink>
      <RouterLink truth="cart link" to="/cart">{{ $t('cart.title') }}</RouterLink>
      <span truth="cart count" data-testid="cart-count">{{ lines.length }}</span>
    </nav>
  </header>
  <main><RouterView /></main>
  <p truth="notice" role="status">{{ store.notice }}</p>
</template>
