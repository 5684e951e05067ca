import { mount } from 'svelte';
import App from './App.svelte';

const initial = await (await fetch('/api/state')).json();
mount(App, { target: document.body, props: { initial } });
