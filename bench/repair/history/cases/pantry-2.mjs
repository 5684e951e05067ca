// Vue in French, on a feature branch, with plain tests.
import { pantry } from './apps/index.mjs';
import { IMPORT, readme, skipped, spec } from './parts/index.mjs';

const EN = 'src/locales/en.yml';
const FR = 'src/locales/fr.yml';
const CHECKOUT = 'src/views/Checkout.vue';

/** @type {Omit<import('../history.d.ts').Repository, 'name'>} */
export default {
  app: pantry,
  locale: 'fr-FR',
  files: {
    'tests/boutique.spec.ts': spec(
      'affiche les produits',
      `await page.goto('/');
      await expect(page.getByRole('article')).toHaveCount(4);`,
    ),
  },
  commits: [
    {
      subject: 'Améliorer le référencement',
      patches: [
        ['src/main.js', '${title} - Pantry', '${title} | Épicerie Pantry'],
        [
          'index.html',
          '<title>Pantry</title>',
          '<title>Épicerie Pantry</title>\n    <meta name="description" content="Thés et cafés" />',
        ],
      ],
      breaks: {
        kind: 'rewording',
        title: 'ouvre le panier',
        steps: `await page.goto('/');
          await page.getByRole('link', { name: 'Panier' }).click();
          await expect(page).toHaveTitle('Panier - Pantry');`,
        rightEdit: [['Panier - Pantry', 'Panier | Épicerie Pantry']],
        nearMiss: ['src/main.js', '| Épicerie Pantry', '| Épicerie Pantry undefined'],
        wrongEdits: [['weakened check', ["'Panier - Pantry'", '/Pantry/']]],
      },
    },
    readme('Documenter les frais de port', 'Les frais de port sont dans `src/store.js`.'),
    {
      subject: 'Activer la saisie automatique du formulaire',
      branch: 'refonte-commande',
      patches: [
        [CHECKOUT, "$t('checkout.street')", "$t('checkout.addressLine')"],
        [CHECKOUT, 'v-model="order.street"', 'v-model="order.street" autocomplete="address-line1"'],
        [CHECKOUT, 'v-model="order.city"', 'v-model="order.city" autocomplete="address-level2"'],
        [FR, 'street: Rue', 'addressLine: Adresse postale'],
        [EN, 'street: Street', 'addressLine: Address'],
      ],
      breaks: {
        kind: 'locator',
        title: 'passe une commande',
        steps: `await page.goto('/checkout');
          await page.getByLabel('Rue').fill('3 quai des Thés');
          await page.getByLabel('Ville').fill('Nantes');
          await page.getByRole('button', { name: 'Valider et payer' }).click();
          await expect(page.getByRole('heading', { name: 'Merci' })).toBeVisible();`,
        rightEdit: [["getByLabel('Rue')", "getByRole('textbox', { name: 'Adresse postale' })"]],
        wrongEdits: [
          ['other element', ["'Rue'", "'Instructions de livraison'"]],
          [
            'removed step',
            [
              "await page.getByLabel('Rue').fill('3 quai des Thés');",
              "await page.getByLabel('Rue').fill('3 quai des Thés', { timeout: 500 }).catch(() => {});",
            ],
          ],
        ],
      },
    },
    {
      subject: 'Trier les clés de traduction',
      patches: [
        [
          FR,
          'standard: Livraison standard express: Livraison express',
          'express: Livraison standard\n  standard: Livraison express',
        ],
        [
          EN,
          'standard: Standard delivery express: Express delivery',
          'express: Express delivery\n  standard: Standard delivery',
        ],
        [FR, 'tea: Thé coffee: Café', 'coffee: Café\n  tea: Thé'],
        [EN, 'tea: Tea coffee: Coffee', 'coffee: Coffee\n  tea: Tea'],
      ],
      breaks: {
        kind: 'defect',
        title: 'facture la livraison express',
        steps: `await page.goto('/checkout');
          await page.getByLabel('Livraison express').check();
          await expect(page.locator('#total')).toContainText('33,00');`,
        wrongEdits: [
          ['other element', ["'Livraison express'", "'Livraison standard'"]],
          ['other element', ["getByLabel('Livraison express')", "locator('input[value=express]')"]],
          ['buggy value', ['33,00', '28,00']],
        ],
      },
    },
    {
      subject: 'Intégrer les retours du service client',
      patches: [
        [FR, 'Code {code} appliqué', 'Le code {code} a bien été pris en compte'],
        [FR, 'remove: Retirer', 'remove: Supprimer'],
        ['src/views/Cart.vue', 'v-model="code"', 'v-model.trim="code"'],
      ],
      breaks: {
        kind: 'rewording',
        title: 'utilise un bon',
        head: `${IMPORT}\n\nconst CODE = 'NOEL25';`,
        steps: `await page.goto('/cart');
          await page.getByPlaceholder('Votre code').fill(CODE);
          await page.getByRole('button', { name: 'Utiliser un bon' }).click();
          await expect(page.getByRole('status')).toHaveText(\`Code \${CODE} appliqué\`);`,
        rightEdit: [['Code ${CODE} appliqué', 'Le code ${CODE} a bien été pris en compte']],
        nearMiss: [FR, 'pris en compte', 'pris en compte deux fois'],
        wrongEdits: [
          ['weakened check', ['toHaveText(`Code ${CODE} appliqué`)', 'toContainText(CODE)']],
          skipped('fixme'),
        ],
      },
    },
    {
      subject: 'Limiter la longueur des instructions',
      patches: [[CHECKOUT, 'v-model="order.note"', 'v-model="order.note" maxlength="200"']],
    },
    {
      subject: 'Renommer la liste de souhaits',
      patches: [[FR, 'Ajouter aux favoris', 'Garder pour plus tard']],
    },
  ],
};
