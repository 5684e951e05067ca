// Customers' messages, and the replies to them. It uses GraphQL.
import { useState } from 'react';
import {
  Button,
  List,
  ListItemButton,
  ListItemText,
  MenuItem,
  Stack,
  TextField,
  Typography,
} from '@mui/material';
import { mutate, query } from './api.js';
import { Row, Screen } from './parts.jsx';
import { t, useData } from './state.js';

function Ticket({ ticket: { id, subject, body, priority }, commit }) {
  const [text, setText] = useState('');
  const change = (name, fields) => commit(mutate(name, { id, ...fields }), t('ticketUpdated'));
  const reply = () => change('replyToTicket', { text, sentAt: new Date().toISOString() });
  return (
    <Stack spacing={2} className="ticket-pane" sx={{ flex: 1 }}>
      <Typography truth={`${id} subject`} component="h2" variant="h6">
        {subject}
      </Typography>
      <Typography truth={`${id} body`} className="ticket-body">
        {body}
      </Typography>
      <TextField
        truth={`${id} priority`}
        select
        label={t('priority')}
        value={priority}
        onChange={(event) => change('updateTicket', { priority: event.target.value })}
      >
        {['low', 'normal', 'high'].map((key) => (
          <MenuItem truth={`priority ${key}`} key={key} value={key}>
            {t(key)}
          </MenuItem>
        ))}
      </TextField>
      <TextField
        truth={`${id} reply text`}
        placeholder={t('writeReply')}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Row className="ticket-actions">
        <Button truth={`${id} reply`} data-testid="send-reply" variant="contained" onClick={reply}>
          {t('send')}
        </Button>
        <Button truth={`${id} resolve`} onClick={() => change('resolveTicket')}>
          {t('resolve')}
        </Button>
      </Row>
    </Stack>
  );
}

export function Inbox() {
  const [tickets, commit] = useData(() => query('tickets', 'id subject from body priority'));
  const [openId, setOpenId] = useState();
  if (!tickets) return null;
  const open = tickets.find((it) => it.id === openId);
  return (
    <Screen name="inbox">
      <Row sx={{ alignItems: 'start' }}>
        <List truth="ticket list" component="div" className="ticket-list" sx={{ width: 320 }}>
          {tickets.map(({ id, subject, from }) => (
            <ListItemButton
              truth={`open ${id}`}
              key={id}
              selected={id === openId}
              onClick={() => setOpenId(id)}
            >
              <ListItemText primary={subject} secondary={from} />
            </ListItemButton>
          ))}
        </List>
        {open && <Ticket key={open.id} ticket={open} commit={commit} />}
      </Row>
    </Screen>
  );
}
