<script setup>
import { computed } from 'vue';
import { useRoute } from 'vue-router';
import { money, post, setQuantity, store } from '../store.js';

const route = useRoute();
const shown = computed(() =>
  store.products.filter((it) => !route.query.category || it.category === route.query.category),
);
</script>

<template>
  <h1 truth="shop heading">{{ $t('shop.title') }}</h1>
  <p class="categories">
    <RouterLink
      v-for="id in ['tea', 'coffee']"
      :key="id"
      :truth="`${id} link`"
      :to="`/?category=${id}`"
      >{{ $t(`shop.${id}`) }}</RouterLink
    >
  </p>
  <article v-for="{ id, name, price } in shown" :key="id" :truth="id" class="product">
    <h2 :truth="`${id} heading`">{{ name }}</h2>
    <p class="price">{{ money(price) }}</p>
    <button :truth="`add ${id}`" @click="setQuantity(id, (store.cart[id] ?? 0) + 1)">
      {{ $t('shop.add') }}
    </button>
    <button :truth="`wish ${id}`" @click="post('wishlist', { id })">{{ $t('shop.wish') }}</button>
  </article>
</template>
