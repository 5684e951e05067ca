// The components that several screens use.
import { useState } from 'react';
import {
  Button,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  IconButton,
  Menu,
  MenuItem,
  Stack,
  SvgIcon,
  Typography,
} from '@mui/material';
import { t } from './state.js';

const ICONS = {
  add: 'M12 5v14M5 12h14',
  archive: 'M3 5h18v4H3zM5 9v10h14V9M10 13h4',
  close: 'M6 6l12 12M18 6L6 18',
  edit: 'M4 20l1-5L16 4l4 4L9 19z',
  more: 'M12 5v2M12 11v2M12 17v2',
  next: 'M5 12h14M13 6l6 6-6 6',
  pin: 'M8 4h8l-1 7 3 4H6l3-4zM12 15v6',
  send: 'M3 11l18-7-7 17-3-7z',
  star: 'M12 3l3 6 6 1-5 5 2 6-6-3-6 3 2-6-5-5 6-1z',
  trash: 'M4 7h16M9 4h6M6 7l1 13h10l1-13',
};

export const Icon = ({ name }) => (
  <SvgIcon fontSize="small">
    <path d={ICONS[name]} fill="none" stroke="currentColor" strokeWidth="2" />
  </SvgIcon>
);

export const Row = (props) => (
  <Stack direction="row" spacing={2} useFlexGap sx={{ alignItems: 'center' }} {...props} />
);

export const Screen = ({ name, title = t(name), actions, children }) => (
  <Stack spacing={2}>
    <Row className="page-header">
      <Typography truth={`${name} title`} variant="h5" component="h1" sx={{ flex: 1 }}>
        {title}
      </Typography>
      {actions}
    </Row>
    {children}
  </Stack>
);

/** `items` has a function for each key of a text. */
export function ActionMenu({ name, label, items }) {
  const [anchor, setAnchor] = useState();
  const choose = (key) => {
    setAnchor(undefined);
    items[key]();
  };
  return (
    <>
      <IconButton
        truth={`${name} menu`}
        aria-label={label}
        aria-haspopup="menu"
        size="small"
        onClick={(event) => setAnchor(event.currentTarget)}
      >
        <Icon name="more" />
      </IconButton>
      {anchor && (
        <Menu open anchorEl={anchor} onClose={() => setAnchor(undefined)}>
          {Object.keys(items).map((key) => (
            <MenuItem truth={`${name} ${key}`} key={key} onClick={() => choose(key)}>
              {t(key)}
            </MenuItem>
          ))}
        </Menu>
      )}
    </>
  );
}

export function FormDialog({ name, title, submit, onSubmit, onClose, extra, children }) {
  function onFormSubmit(event) {
    event.preventDefault();
    onClose();
    onSubmit();
  }
  return (
    <Dialog truth={`${name} dialog`} open fullWidth onClose={onClose}>
      <form onSubmit={onFormSubmit}>
        <DialogTitle truth={`${name} dialog title`}>{title}</DialogTitle>
        <DialogContent>
          <Stack spacing={2} sx={{ pt: 1 }}>
            {children}
          </Stack>
        </DialogContent>
        <DialogActions>
          <Button truth={`${name} cancel`} onClick={onClose}>
            {t('cancel')}
          </Button>
          {extra}
          {submit && (
            <Button truth={`${name} submit`} type="submit" variant="contained">
              {submit}
            </Button>
          )}
        </DialogActions>
      </form>
    </Dialog>
  );
}
