import { computed, reactive } from 'vue';

export const FEES = { standard: 4, express: 9 };

export const store = reactive({ products: [], cart: {}, notice: '' });

export const lines = computed(() =>
  store.products
    .map((product) => ({ ...product, quantity: store.cart[product.id] }))
    .filter((line) => line.quantity > 0),
);

export const subtotal = computed(() =>
  lines.value.reduce((sum, line) => sum + line.price * line.quantity, 0),
);

export const money = (amount) =>
  amount.toLocaleString(navigator.language, { style: 'currency', currency: 'EUR' });

export async function post(path, fields) {
  const response = await fetch(`/api/${path}`, { method: 'POST', body: JSON.stringify(fields) });
  return response.json();
}

export async function load() {
  Object.assign(store, await (await fetch('/api/shop')).json());
}

export async function setQuantity(id, quantity) {
  store.cart = await post('cart', { [id]: quantity });
}
