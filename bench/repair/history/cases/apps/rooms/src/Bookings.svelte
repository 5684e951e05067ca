<script>
  import { messages } from './messages.js';

  let { bookings, send } = $props();

  const extend = (id, hours) => send('PATCH', `bookings/${id}`, { hours }, messages.updated);
  const cancel = (id) => send('DELETE', `bookings/${id}`, {}, messages.cancelled);
</script>

<h1 truth="bookings heading">My bookings</h1>
<table>
  <tbody>
    {#each bookings as { id, room, topic, hours } (id)}
      <tr truth="booking {id}">
        <th>{topic}</th>
        <td truth="room {id}">{room}</td>
        <td truth="hours {id}" class="hours">{hours} h</td>
        <td>
          <button truth="extend {id}" onclick={() => extend(id, hours + 1)}>Add an hour</button>
          <button truth="cancel {id}" onclick={() => cancel(id)}>Cancel</button>
        </td>
      </tr>
    {/each}
  </tbody>
</table>
