// The shell: theme, navigation, routes and toasts.
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import {
  Alert,
  AppBar,
  Box,
  createTheme,
  CssBaseline,
  List,
  ListItemButton,
  Snackbar,
  ThemeProvider,
  Toolbar,
  Typography,
} from '@mui/material';
import { reportClick } from './api.js';
import { Board } from './board.jsx';
import { Customer, Customers } from './customers.jsx';
import { Home } from './home.jsx';
import { Inbox } from './inbox.jsx';
import { Invoices } from './invoices.jsx';
import { ActionMenu } from './parts.jsx';
import { Settings } from './settings.jsx';
import { navigate, t, ToastContext, usePath } from './state.js';
import { Team } from './team.jsx';

const SCREENS = {
  home: Home,
  invoices: Invoices,
  customers: Customers,
  board: Board,
  inbox: Inbox,
  team: Team,
  settings: Settings,
};

// Nothing is animated, so that no run has to wait.
const instant = { defaultProps: { transitionDuration: 0 } };
const theme = createTheme({
  direction: document.dir,
  typography: { button: { textTransform: 'none' } },
  transitions: { create: () => 'none' },
  components: {
    MuiButtonBase: { defaultProps: { disableRipple: true } },
    MuiTextField: { defaultProps: { size: 'small' } },
    MuiDialog: instant,
    MuiMenu: instant,
    MuiSnackbar: instant,
  },
});

function follow(event) {
  const link = event.target.closest('a[href^="/"]');
  if (!link) return;
  event.preventDefault();
  navigate(link.getAttribute('href'));
}

function App() {
  const [, name, id] = usePath().split('/');
  const [toast, setToast] = useState();
  const Current = name === 'customers' && id ? Customer : (SCREENS[name] ?? Home);
  return (
    <ToastContext value={setToast}>
      <AppBar position="static" elevation={0}>
        <Toolbar variant="dense">
          <Typography sx={{ flex: 1 }}>Studio Desk</Typography>
          <ActionMenu
            name="account"
            label={t('account')}
            items={{ myProfile: () => navigate('/settings'), myTeam: () => navigate('/team') }}
          />
        </Toolbar>
      </AppBar>
      <Box sx={{ display: 'flex' }} onClick={follow}>
        <List component="nav" className="sidebar" aria-label={t('navigation')} sx={{ width: 180 }}>
          {Object.keys(SCREENS).map((key) => (
            <ListItemButton
              truth={`${key} link`}
              key={key}
              href={`/${key}`}
              data-testid={`nav-${key}`}
              selected={key === name}
            >
              {t(key)}
            </ListItemButton>
          ))}
        </List>
        <Box component="main" sx={{ flex: 1, p: 2 }}>
          <Current key={id} id={id} />
        </Box>
      </Box>
      {toast && (
        <Snackbar open>
          <Alert truth="toast" severity={toast.severity}>
            {toast.message}
          </Alert>
        </Snackbar>
      )}
    </ToastContext>
  );
}

// The server takes a request for `/` as the start of a test, so a reload must ask for another path.
if (location.pathname === '/') history.replaceState(null, '', '/home');
document.addEventListener('click', reportClick, true);
createRoot(document.getElementById('root')).render(
  <ThemeProvider theme={theme}>
    <CssBaseline />
    <App />
  </ThemeProvider>,
);
