import { createApp } from 'vue';
import { createI18n } from 'vue-i18n';
import { createRouter, createWebHistory } from 'vue-router';
import App from './App.vue';
import en from './locales/en.yml';
import fr from './locales/fr.yml';
import { load } from './store.js';
import Cart from './views/Cart.vue';
import Checkout from './views/Checkout.vue';
import Done from './views/Done.vue';
import Shop from './views/Shop.vue';

const locale = navigator.language.slice(0, 2);
const i18n = createI18n({ legacy: false, locale, fallbackLocale: 'en', messages: { en, fr } });
const router = createRouter({
  history: createWebHistory(),
  routes: [
    { path: '/', name: 'shop', component: Shop },
    { path: '/cart', name: 'cart', component: Cart },
    { path: '/checkout', name: 'checkout', component: Checkout },
    { path: '/checkout/done', name: 'done', component: Done },
  ],
});
router.afterEach(({ name }) => {
  const title = i18n.global.t(`${name}.title`);
  document.title = `${title} - Pantry`;
});

await load();
createApp(App).use(i18n).use(router).mount('#app');
