<script setup>
import { reactive } from 'vue';
import { useRouter } from 'vue-router';
import { FEES, money, post, subtotal } from '../store.js';

const router = useRouter();
const order = reactive({ street: '', city: '', note: '', delivery: '' });

async function submit() {
  await post('orders', order);
  router.push({ name: 'done' });
}
</script>

<template>
  <h1 truth="checkout heading">{{ $t('checkout.title') }}</h1>
  <form @submit.prevent="submit">
    <label>{{ $t('checkout.street') }} <input v-model="order.street" truth="street" /></label>
    <label>{{ $t('checkout.city') }} <input v-model="order.city" truth="city" /></label>
    <label>{{ $t('checkout.note') }} <input v-model="order.note" truth="note" /></label>
    <label
      ><input v-model="order.delivery" truth="standard" type="radio" value="standard" />{{
        $t('checkout.standard')
      }}</label
    >
    <label
      ><input v-model="order.delivery" truth="express" type="radio" value="express" />{{
        $t('checkout.express')
      }}</label
    >
    <p>
      {{ $t('checkout.total') }}
      <b id="total" truth="total">{{ money(subtotal + (FEES[order.delivery] ?? 0)) }}</b>
    </p>
    <button truth="order">{{ $t('checkout.submit') }}</button>
  </form>
</template>
