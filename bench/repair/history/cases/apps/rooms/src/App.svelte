<script>
  import Bookings from './Bookings.svelte';
  import Rooms from './Rooms.svelte';
  import { messages } from './messages.js';

  const TABS = [
    { id: 'rooms', label: 'Find a room' },
    { id: 'bookings', label: 'Bookings' },
  ];

  let { initial } = $props();
  let data = $state(initial);
  let tab = $state(location.hash.slice(1) || 'rooms');
  let message = $state('');

  async function send(method, path, fields, success) {
    const response = await fetch(`/api/${path}`, { method, body: JSON.stringify(fields) });
    if (response.ok) data = await response.json();
    message = response.ok ? success : messages.failed;
  }
</script>

<div role="tablist">
  {#each TABS as { id, label } (id)}
    <button truth="{id} tab" role="tab" aria-selected={tab === id} onclick={() => (tab = id)}>
      {label}
    </button>
  {/each}
</div>
<main>
  {#if tab === 'rooms'}
    <Rooms rooms={data.rooms} {send} />
  {:else}
    <Bookings bookings={data.bookings} {send} />
  {/if}
</main>
{#if message}<p truth="message" role="alert">{message}</p>{/if}
