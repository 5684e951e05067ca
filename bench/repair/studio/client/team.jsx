// The members of the workspace, with invitations and removals. It uses REST.
import { useState } from 'react';
import {
  Button,
  FormControlLabel,
  List,
  ListItem,
  ListItemText,
  Radio,
  RadioGroup,
  TextField,
} from '@mui/material';
import { read, write } from './api.js';
import { FormDialog, Screen } from './parts.jsx';
import { t, useData, useForm } from './state.js';

const ROLES = ['viewer', 'editor', 'admin'];

function Invite({ commit, onClose }) {
  const [values, field] = useForm({ role: 'viewer' });
  const invite = () => commit(write('POST', 'members', values), t('invitationSent'));
  return (
    <FormDialog
      name="invite"
      title={t('inviteTitle')}
      submit={t('sendInvitation')}
      onSubmit={invite}
      onClose={onClose}
    >
      <TextField truth="invite email" label={t('email')} {...field('email')} />
      <RadioGroup row aria-label={t('role')} {...field('role')}>
        {ROLES.map((role) => (
          <FormControlLabel
            truth={`role ${role}`}
            key={role}
            value={role}
            label={t(role)}
            control={<Radio />}
          />
        ))}
      </RadioGroup>
    </FormDialog>
  );
}

export function Team() {
  const [members, commit] = useData(() => read('members'));
  const [isInviting, setInviting] = useState(false);
  const [leaving, setLeaving] = useState();
  if (!members) return null;
  const remove = () => commit(write('DELETE', `members/${leaving.id}`), t('teamUpdated'));
  const actions = (
    <Button truth="invite" id="invite-member" variant="contained" onClick={() => setInviting(true)}>
      {t('invite')}
    </Button>
  );
  return (
    <Screen name="team" actions={actions}>
      <List truth="member list" className="member-list">
        {members.map((member) => (
          <ListItem truth={member.email} key={member.id} divider>
            <ListItemText primary={member.name} secondary={`${member.email} · ${t(member.role)}`} />
            <Button
              truth={`remove ${member.email}`}
              color="error"
              aria-label={t('removeMember', member.name ?? member.email)}
              onClick={() => setLeaving(member)}
            >
              {t('remove')}
            </Button>
          </ListItem>
        ))}
      </List>
      {isInviting && <Invite commit={commit} onClose={() => setInviting(false)} />}
      {leaving && (
        <FormDialog
          name="removal"
          title={t('areYouSure')}
          submit={t('confirm')}
          onSubmit={remove}
          onClose={() => setLeaving(undefined)}
        >
          {t('losesAccess', leaving.name ?? leaving.email)}
        </FormDialog>
      )}
    </Screen>
  );
}
