<script>
  import { messages } from './messages.js';

  let { rooms, send } = $props();
  let people = $state(1);
  let topic = $state('');
  const shown = $derived(rooms.filter((room) => room.seats >= people));

  const book = (room, hours) =>
    send('POST', 'bookings', { room, topic, hours }, messages.booked(room));
</script>

<h1 truth="rooms heading">Meeting rooms</h1>
<label>People <input truth="people" type="number" bind:value={people} /></label>
<input truth="topic" data-testid="topic" placeholder="What is it about?" bind:value={topic} />
<p truth="count" class="count">{shown.length} available</p>
<ul class="rooms">
  {#each shown as { name, seats, floor } (name)}
    <li truth={name}>
      <h2 truth="{name} heading">{name}</h2>
      <span truth="{name} seats">{seats} seats</span>
      <span truth="{name} floor">Floor {floor}</span>
      <button truth="book {name}" aria-label={`Book ${name}`} onclick={() => book(name, 1)}>1 h</button>
      <button truth="block {name}" aria-label={`Block ${name} all day`} onclick={() => book(name, 8)}>Day</button>
    </li>
  {/each}
</ul>
