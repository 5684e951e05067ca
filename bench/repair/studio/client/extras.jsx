// Native controls, and more components made of MUI with its own animations. Only patches import them.
import {
  Accordion,
  AccordionDetails,
  AccordionSummary,
  Alert,
  Button,
  createTheme,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  ThemeProvider,
  Typography,
} from '@mui/material';
import { Slide, Step, StepLabel, Stepper } from './libraries.js';
import { Screen } from './parts.jsx';
import { t, useStored } from './state.js';

const animated = createTheme({
  direction: document.dir,
  typography: { button: { textTransform: 'none' } },
});
const Animated = ({ children }) => <ThemeProvider theme={animated}>{children}</ThemeProvider>;

export const NativeField = ({ name, id, label, as: Control = 'input', ...control }) => (
  <div style={{ display: 'grid', gap: 4 }}>
    <label htmlFor={id}>{label}</label>
    <Control truth={name} id={id} style={{ padding: 8, font: 'inherit' }} {...control} />
  </div>
);

export const NotFound = () => (
  <Screen name="notFound">
    <Typography>{t('notFoundText')}</Typography>
  </Screen>
);

/** `actions` has a function for each key of a text. Each of them also closes the dialog. */
export const Notice = ({ title, text, actions, open, onClose }) => (
  <Animated>
    <Dialog truth="notice" open={open} onClose={onClose}>
      <DialogTitle>{title}</DialogTitle>
      <DialogContent>{text}</DialogContent>
      <DialogActions>
        {Object.entries(actions).map(([key, act]) => (
          <Button
            truth={`notice ${key}`}
            key={key}
            onClick={() => {
              onClose();
              act?.();
            }}
          >
            {t(key)}
          </Button>
        ))}
      </DialogActions>
    </Dialog>
  </Animated>
);

/** It lies over the top of the window until it is closed. */
export function Banner({ closeText, children }) {
  const [isShown, setShown] = useStored('banner', true);
  return (
    <Animated>
      <Slide in={isShown} appear={false} unmountOnExit>
        <Alert
          role="status"
          severity="info"
          variant="filled"
          closeText={closeText}
          onClose={() => setShown(false)}
          sx={{ position: 'fixed', top: 0, insetInline: 0, zIndex: 1200, borderRadius: 0 }}
        >
          {children}
        </Alert>
      </Slide>
    </Animated>
  );
}

export const Section = ({ name, title, children }) => (
  <Animated>
    <Accordion>
      <AccordionSummary truth={`${name} toggle`}>{title}</AccordionSummary>
      <AccordionDetails>{children}</AccordionDetails>
    </Accordion>
  </Animated>
);

/** Each step is the key of a text. */
export const Steps = ({ steps, active }) => (
  <Stepper activeStep={active}>
    {steps.map((key) => (
      <Step key={key}>
        <StepLabel>{t(key)}</StepLabel>
      </Step>
    ))}
  </Stepper>
);
