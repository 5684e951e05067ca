shop:
  title: Shop
  tea: Tea
  coffee: Coffee
  add: Add to cart
  wish: Add to wish list
cart:
  title: Cart
  remove: Remove
  code: Your code
  coupon: Apply coupon
  gift: Apply gift card
  applied: Code {code} applied
  subtotal: Subtotal
  checkout: Go to checkout
checkout:
  title: Checkout
  street: Street
  city: City
  note: Note for the driver
  standard: Standard delivery
  express: Express delivery
  total: Total
  submit: Place order
done:
  title: Thank you
