// The overview: figures for a period, and a tip that can be dismissed.
import { Alert, Button, Paper, ToggleButton, ToggleButtonGroup, Typography } from '@mui/material';
import { read } from './api.js';
import { Row, Screen } from './parts.jsx';
import { money, t, useData, useStored } from './state.js';

const Figure = ({ name, amount }) => (
  <Paper
    truth={`${name} figure`}
    component="section"
    aria-label={t(name)}
    className="stat-card"
    variant="outlined"
    sx={{ p: 2, flex: 1 }}
  >
    <Typography truth={`${name} heading`} component="h2" variant="subtitle2">
      {t(name)}
    </Typography>
    <Typography truth={`${name} amount`} className="stat-value" variant="h4" component="p">
      {money(amount)}
    </Typography>
  </Paper>
);

export function Home() {
  const [figures] = useData(() => read('figures'));
  const [period, setPeriod] = useStored('home.period', 'month');
  const [isTipShown, setTipShown] = useStored('home.tip', true);
  if (!figures) return null;
  const { revenue, outstanding, expenses } = figures.find((it) => it.id === period);
  return (
    <Screen name="home">
      {isTipShown && (
        <Alert
          truth="tip"
          role="note"
          severity="info"
          action={
            <Button truth="dismiss tip" size="small" onClick={() => setTipShown(false)}>
              {t('dismiss')}
            </Button>
          }
        >
          {t('tip')}
        </Alert>
      )}
      <ToggleButtonGroup
        exclusive
        size="small"
        aria-label={t('period')}
        value={period}
        onChange={(_, next) => setPeriod(next ?? period)}
      >
        {figures.map(({ id }) => (
          <ToggleButton truth={`period ${id}`} key={id} value={id}>
            {t(id)}
          </ToggleButton>
        ))}
      </ToggleButtonGroup>
      <Row>
        <Figure name="revenue" amount={revenue} />
        <Figure name="outstanding" amount={outstanding} />
        <Figure name="expenses" amount={expenses} />
      </Row>
    </Screen>
  );
}
