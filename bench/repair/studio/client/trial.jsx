// A reminder that stays over a corner of the window until it is closed. Only patches import it.
import { Alert, Button, IconButton, Snackbar, Typography } from '@mui/material';
import { write } from './api.js';
import { Icon } from './parts.jsx';
import { t, useStored } from './state.js';

export function TrialReminder() {
  const [isShown, setShown] = useStored('trial.reminder', true);
  const upgrade = () => write('POST', 'subscriptions', { plan: 'pro' }).then(() => setShown(false));
  const action = (
    <>
      <Button truth="trial upgrade" color="inherit" size="small" onClick={upgrade}>
        {t('upgrade')}
      </Button>
      <IconButton
        truth="trial close"
        color="inherit"
        size="small"
        aria-label={t('close')}
        onClick={() => setShown(false)}
      >
        <Icon name="close" />
      </IconButton>
    </>
  );
  return (
    <Snackbar open={isShown} anchorOrigin={{ vertical: 'top', horizontal: 'right' }}>
      <Alert role="status" severity="info" variant="filled" action={action} sx={{ width: 440 }}>
        <Typography gutterBottom>{t('trialTitle')}</Typography>
        {t('trialText')}
      </Alert>
    </Snackbar>
  );
}
