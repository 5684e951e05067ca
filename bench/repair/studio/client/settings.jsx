// The profile and notifications, which use REST, and the appearance, which stays in the browser.
import { useState } from 'react';
import {
  Button,
  FormControlLabel,
  MenuItem,
  Stack,
  Switch,
  Tab,
  Tabs,
  TextField,
  Typography,
} from '@mui/material';
import { read, write } from './api.js';
import { Screen } from './parts.jsx';
import { t, useData, useForm, useStored } from './state.js';

function Profile({ profile: { displayName, jobTitle }, save }) {
  const [values, field] = useForm({ displayName, jobTitle });
  return (
    <>
      <TextField
        truth="display name"
        id="display-name"
        label={t('displayName')}
        {...field('displayName')}
      />
      <TextField truth="job title" id="job-title" label={t('jobTitle')} {...field('jobTitle')} />
      <Button
        truth="save profile"
        variant="contained"
        data-testid="profile-save"
        onClick={() => save(values)}
      >
        {t('save')}
      </Button>
    </>
  );
}

const Notifications = ({ profile, save }) =>
  ['weeklyDigest', 'mentions', 'paymentAlerts'].map((key) => (
    <FormControlLabel
      truth={key}
      key={key}
      label={t(key)}
      control={
        <Switch
          name={key}
          defaultChecked={profile[key]}
          onChange={(_, isOn) => save({ [key]: isOn })}
        />
      }
    />
  ));

function Appearance() {
  const [theme, setTheme] = useStored('appearance.theme', 'light');
  const [isCompact, setCompact] = useStored('appearance.compact', false);
  return (
    <>
      <TextField
        truth="theme"
        select
        label={t('theme')}
        value={theme}
        onChange={(event) => setTheme(event.target.value)}
      >
        {['light', 'dark', 'system'].map((key) => (
          <MenuItem truth={`theme ${key}`} key={key} value={key}>
            {t(key)}
          </MenuItem>
        ))}
      </TextField>
      <FormControlLabel
        truth="compact"
        label={t('compact')}
        control={<Switch checked={isCompact} onChange={() => setCompact(!isCompact)} />}
      />
      <Typography
        truth="preview"
        data-testid="preview"
        data-theme={theme}
        sx={{ p: isCompact ? 0 : 2 }}
      >
        {t('preview')}
      </Typography>
    </>
  );
}

const PANELS = { profile: Profile, notifications: Notifications, appearance: Appearance };

export function Settings() {
  const [profile, commit] = useData(() => read('profiles/me'));
  const [tab, setTab] = useState('profile');
  if (!profile) return null;
  const Panel = PANELS[tab];
  return (
    <Screen name="settings">
      <Tabs value={tab} onChange={(_, next) => setTab(next)}>
        {Object.keys(PANELS).map((key) => (
          <Tab truth={`${key} tab`} key={key} value={key} label={t(key)} />
        ))}
      </Tabs>
      <Stack truth={`${tab} panel`} role="tabpanel" spacing={2} sx={{ maxWidth: 480 }}>
        <Panel profile={profile} save={(fields) => commit(write('PATCH', 'profiles/me', fields))} />
      </Stack>
    </Screen>
  );
}
