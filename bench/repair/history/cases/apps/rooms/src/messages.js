export const messages = {
  booked: (room) => `You have booked ${room}`,
  updated: 'Booking updated',
  cancelled: 'Booking cancelled',
  failed: 'That did not work',
};
