// The table of invoices, with its filters and the dialog for a new one. It uses REST.
import { useState } from 'react';
import {
  Autocomplete,
  Button,
  Chip,
  MenuItem,
  Tab,
  Table,
  TableBody,
  TableCell,
  TableHead,
  TableRow,
  TableSortLabel,
  Tabs,
  TextField,
} from '@mui/material';
import { read, write } from './api.js';
import { ActionMenu, FormDialog, Row, Screen } from './parts.jsx';
import { money, t, useData, useForm } from './state.js';

const FILTERS = ['all', 'draft', 'sent', 'overdue', 'paid'];

function NewInvoice({ customers, commit, onClose }) {
  const [values, field, setValues] = useForm({ terms: 14 });
  const create = () => commit(write('POST', 'invoices', values), t('invoiceCreated'));
  return (
    <FormDialog
      name="invoice"
      title={t('newInvoice')}
      submit={t('create')}
      onSubmit={create}
      onClose={onClose}
    >
      <Autocomplete
        truth="invoice customer"
        options={customers.map((it) => it.name)}
        onChange={(_, customer) => setValues({ ...values, customer })}
        renderOption={({ key, ...props }, name) => (
          <li truth={`option ${name}`} key={key} {...props}>
            {name}
          </li>
        )}
        renderInput={(props) => <TextField {...props} label={t('customer')} />}
      />
      <TextField
        truth="invoice amount"
        id="invoice-amount"
        label={t('amount')}
        {...field('amount')}
      />
      <TextField truth="invoice terms" select label={t('terms')} {...field('terms')}>
        {[7, 14, 30, 60].map((days) => (
          <MenuItem truth={`terms ${days}`} key={days} value={days}>
            {t('days', days)}
          </MenuItem>
        ))}
      </TextField>
      <TextField truth="invoice reference" label={t('reference')} {...field('reference')} />
    </FormDialog>
  );
}

function InvoiceRow({ invoice: { id, customer, amount, status }, commit }) {
  const act = (action, message) => commit(write('POST', `invoices/${id}/${action}`), message);
  const items = {
    duplicate: () => act('duplicate', t('invoiceCreated')),
    markPaid: () => act('pay', t('invoiceUpdated')),
    delete: () => commit(write('DELETE', `invoices/${id}`), t('invoiceUpdated')),
  };
  return (
    <TableRow truth={id} data-testid="invoice-row">
      <TableCell>{id}</TableCell>
      <TableCell>{customer}</TableCell>
      <TableCell>{money(Number(amount))}</TableCell>
      <TableCell>
        <Chip truth={`${id} status`} className="status-chip" size="small" label={t(status)} />
      </TableCell>
      <TableCell>
        {status === 'draft' && (
          <Button truth={`${id} send`} size="small" onClick={() => act('send', t('invoiceSent'))}>
            {t('send')}
          </Button>
        )}
        {status === 'overdue' && (
          <Button
            truth={`${id} remind`}
            size="small"
            onClick={() => act('remind', t('reminderSent'))}
          >
            {t('remind')}
          </Button>
        )}
        <ActionMenu name={id} label={t('moreActions')} items={items} />
      </TableCell>
    </TableRow>
  );
}

export function Invoices() {
  const [data, commit] = useData(() => Promise.all([read('invoices'), read('customers')]));
  const [filter, setFilter] = useState('all');
  const [search, setSearch] = useState('');
  const [sort, setSort] = useState();
  const [isCreating, setCreating] = useState(false);
  if (!data) return null;
  const [invoices, customers] = data;
  const shown = invoices
    .filter((it) => filter === 'all' || it.status === filter)
    .filter((it) => `${it.id} ${it.customer}`.toLowerCase().includes(search.toLowerCase()))
    .toSorted((a, b) => (sort ? b[sort] - a[sort] : 0));
  const actions = (
    <Button
      truth="new invoice"
      variant="contained"
      data-testid="new-invoice"
      onClick={() => setCreating(true)}
    >
      {t('newInvoice')}
    </Button>
  );
  return (
    <Screen name="invoices" actions={actions}>
      <Row>
        <Tabs value={filter} onChange={(_, next) => setFilter(next)} sx={{ flex: 1 }}>
          {FILTERS.map((key) => (
            <Tab truth={`filter ${key}`} key={key} value={key} label={t(key)} />
          ))}
        </Tabs>
        <TextField
          truth="invoice search"
          placeholder={t('searchInvoices')}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </Row>
      <Table truth="invoice table" size="small" id="invoice-table" aria-label={t('invoices')}>
        <TableHead>
          <TableRow>
            <TableCell>{t('number')}</TableCell>
            <TableCell>{t('customer')}</TableCell>
            <TableCell truth="sort by amount">
              <TableSortLabel
                active={sort === 'amount'}
                direction="desc"
                onClick={() => setSort('amount')}
              >
                {t('total')}
              </TableSortLabel>
            </TableCell>
            <TableCell>{t('status')}</TableCell>
            <TableCell />
          </TableRow>
        </TableHead>
        <TableBody>
          {shown.map((invoice) => (
            <InvoiceRow key={invoice.id} invoice={invoice} commit={commit} />
          ))}
        </TableBody>
      </Table>
      {isCreating && (
        <NewInvoice customers={customers} commit={commit} onClose={() => setCreating(false)} />
      )}
    </Screen>
  );
}
