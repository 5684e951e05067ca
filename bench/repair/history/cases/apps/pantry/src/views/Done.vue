<script setup>
import { lines } from '../store.js';
</script>

<template>
  <h1 truth="done heading">{{ $t('done.title') }}</h1>
  <p truth="done summary">{{ lines.map((line) => line.name).join(', ') }}</p>
</template>
