<script setup>
import { ref } from 'vue';
import { useI18n } from 'vue-i18n';
import { lines, money, post, setQuantity, store, subtotal } from '../store.js';

const { t } = useI18n();
const code = ref('');

async function redeem(kind) {
  await post(kind, { code: code.value });
  store.notice = t('cart.applied', { code: code.value });
}
</script>

<template>
  <h1 truth="cart heading">{{ t('cart.title') }}</h1>
  <ul>
    <li v-for="{ id, name, price, quantity } in lines" :key="id" :truth="`${id} line`">
      {{ quantity }} × {{ name }}, {{ money(price * quantity) }}
      <button :truth="`remove ${id}`" @click="setQuantity(id, 0)">{{ t('cart.remove') }}</button>
    </li>
  </ul>
  <div class="coupon">
    <input v-model="code" truth="code" :placeholder="t('cart.code')" />
    <button truth="coupon" class="btn apply-coupon" @click="redeem('coupons')">
      {{ t('cart.coupon') }}
    </button>
    <button truth="gift card" class="btn apply-gift" @click="redeem('gift-cards')">
      {{ t('cart.gift') }}
    </button>
  </div>
  <p>
    {{ t('cart.subtotal') }} <b truth="subtotal" data-testid="subtotal">{{ money(subtotal) }}</b>
  </p>
  <RouterLink truth="checkout link" to="/checkout">{{ t('cart.checkout') }}</RouterLink>
</template>
