shop:
  title: Boutique
  tea: Thé
  coffee: Café
  add: Ajouter au panier
  wish: Ajouter aux favoris
cart:
  title: Panier
  remove: Retirer
  code: Votre code
  coupon: Utiliser un bon
  gift: Utiliser une carte cadeau
  applied: Code {code} appliqué
  subtotal: Sous-total
  checkout: Passer la commande
checkout:
  title: Commande
  street: Rue
  city: Ville
  note: Instructions de livraison
  standard: Livraison standard
  express: Livraison express
  total: Total
  submit: Valider et payer
done:
  title: Merci
