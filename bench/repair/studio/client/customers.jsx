// The cards of all customers, and the page of one. They use REST, and favourites stay in the browser.
import { useState } from 'react';
import {
  Button,
  Card,
  CardActions,
  CardContent,
  IconButton,
  Link,
  Stack,
  Tab,
  Tabs,
  TextField,
  Typography,
} from '@mui/material';
import { read, write } from './api.js';
import { Icon, Row, Screen } from './parts.jsx';
import { t, useData, useForm, useStored } from './state.js';

export function Customers() {
  const [customers, commit] = useData(() => read('customers'));
  const [favourites, setFavourites] = useStored('customers.favourites', {});
  if (!customers) return null;
  const archive = (id) => commit(write('POST', `customers/${id}/archive`), t('customerUpdated'));
  return (
    <Screen name="customers">
      <Row className="customer-grid">
        {customers
          .filter((it) => !it.isArchived)
          .map(({ id, name, city }) => (
            <Card
              truth={name}
              key={id}
              className="customer-card"
              variant="outlined"
              sx={{ flex: 1 }}
            >
              <CardContent>
                <Typography component="h2">
                  <Link truth={`open ${name}`} href={`/customers/${id}`}>
                    {name}
                  </Link>
                </Typography>
                <Typography variant="body2">{city}</Typography>
              </CardContent>
              <CardActions>
                <IconButton
                  truth={`favourite ${name}`}
                  aria-label={t('favourite')}
                  aria-pressed={Boolean(favourites[id])}
                  onClick={() => setFavourites({ ...favourites, [id]: !favourites[id] })}
                >
                  <Icon name="star" />
                </IconButton>
                <Button truth={`archive ${name}`} size="small" onClick={() => archive(id)}>
                  {t('archive')}
                </Button>
              </CardActions>
            </Card>
          ))}
      </Row>
    </Screen>
  );
}

function Details({ customer: { id, email, phone, billingAddress }, commit }) {
  const [values, field] = useForm({ email, phone, billingAddress });
  const save = () => commit(write('PATCH', `customers/${id}`, values), t('customerUpdated'));
  return (
    <Stack component="form" id="customer-form" spacing={2} sx={{ maxWidth: 480 }}>
      <TextField truth="customer email" label={t('email')} {...field('email')} />
      <TextField truth="customer phone" label={t('phone')} {...field('phone')} />
      <TextField truth="billing address" label={t('billingAddress')} {...field('billingAddress')} />
      <Button truth="save customer" variant="contained" className="btn-save" onClick={save}>
        {t('save')}
      </Button>
    </Stack>
  );
}

export function Customer({ id }) {
  const [customer, commit] = useData(() => read(`customers/${id}`));
  const [tab, setTab] = useState('details');
  if (!customer) return null;
  return (
    <Screen name="customer" title={customer.name}>
      <Tabs value={tab} onChange={(_, next) => setTab(next)}>
        {['details', 'notes', 'history'].map((key) => (
          <Tab truth={`${key} tab`} key={key} value={key} label={t(key)} />
        ))}
      </Tabs>
      <div truth={`${tab} panel`} role="tabpanel">
        {tab === 'details' ? <Details customer={customer} commit={commit} /> : customer[tab]}
      </div>
    </Screen>
  );
}
