// Components made of Radix UI and React DayPicker. Only patches import them.
import { useState } from 'react';
import { Button, IconButton } from '@mui/material';
import {
  DayPicker,
  dayPickerStyles,
  enUS,
  he,
  RadixAlertDialog as AlertDialog,
  RadixDialog as Dialog,
  RadixDropdownMenu as DropdownMenu,
  RadixPopover as Popover,
  RadixSelect as Select,
} from './libraries.js';
import { Icon } from './parts.jsx';
import { t } from './state.js';
import { addStyles } from './styles.js';

addStyles(`${dayPickerStyles}
  :is(.scrim, .surface)[data-state='open'] { animation: appear 150ms ease-out }
  :is(.scrim, .surface)[data-state='closed'] { animation: vanish 150ms ease-in }
`);

/** It opens from its child, or else when `open` says so. */
export const Confirmation = ({ name, title, text, accept, onAccept, children, ...root }) => (
  <AlertDialog.Root {...root}>
    {children && <AlertDialog.Trigger asChild>{children}</AlertDialog.Trigger>}
    <AlertDialog.Portal>
      <AlertDialog.Overlay className="scrim" />
      <AlertDialog.Content truth={`${name} question`} className="surface modal">
        <AlertDialog.Title>{title}</AlertDialog.Title>
        <AlertDialog.Description>{text}</AlertDialog.Description>
        <div className="buttons">
          <AlertDialog.Cancel asChild>
            <Button truth={`${name} decline`}>{t('cancel')}</Button>
          </AlertDialog.Cancel>
          <AlertDialog.Action asChild>
            <Button truth={`${name} accept`} variant="contained" onClick={onAccept}>
              {accept}
            </Button>
          </AlertDialog.Action>
        </div>
      </AlertDialog.Content>
    </AlertDialog.Portal>
  </AlertDialog.Root>
);

export const Announcement = ({ title, text, offer, onOffer, ...root }) => (
  <Dialog.Root {...root}>
    <Dialog.Portal>
      <Dialog.Overlay className="scrim" />
      <Dialog.Content truth="announcement" className="surface modal">
        <Dialog.Title>{title}</Dialog.Title>
        <Dialog.Description>{text}</Dialog.Description>
        <div className="buttons">
          <Dialog.Close asChild>
            <Button truth="announcement later">{t('later')}</Button>
          </Dialog.Close>
          <Dialog.Close asChild>
            <Button truth="announcement offer" variant="contained" onClick={onOffer}>
              {offer}
            </Button>
          </Dialog.Close>
        </div>
        <Dialog.Close asChild>
          <IconButton
            truth="announcement close"
            aria-label={t('close')}
            sx={{ position: 'absolute', top: 8, insetInlineEnd: 8 }}
          >
            <Icon name="close" />
          </IconButton>
        </Dialog.Close>
      </Dialog.Content>
    </Dialog.Portal>
  </Dialog.Root>
);

/** It takes the same props as `ActionMenu`. */
export const Dropdown = ({ name, label, items }) => (
  <DropdownMenu.Root dir={document.dir}>
    <DropdownMenu.Trigger asChild>
      <IconButton truth={`${name} menu`} aria-label={label} size="small">
        <Icon name="more" />
      </IconButton>
    </DropdownMenu.Trigger>
    <DropdownMenu.Portal>
      <DropdownMenu.Content className="surface" sideOffset={4}>
        {Object.keys(items).map((key) => (
          <DropdownMenu.Item
            truth={`${name} ${key}`}
            key={key}
            className="choice"
            onSelect={() => items[key]()}
          >
            {t(key)}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Portal>
  </DropdownMenu.Root>
);

/** Each option is the key of a text. */
export const SelectField = ({ name, id, label, options, value, onChange }) => (
  <div className="field">
    <label htmlFor={id}>{label}</label>
    <Select.Root dir={document.dir} value={value} onValueChange={onChange}>
      <Select.Trigger truth={name} id={id} className="control">
        <Select.Value />
        <Select.Icon />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content className="surface" position="popper">
          <Select.Viewport>
            {options.map((key) => (
              <Select.Item truth={`${id} ${key}`} key={key} value={key} className="choice">
                <Select.ItemText>{t(key)}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  </div>
);

/** `value` is a day in ISO form, and `onChange` gets the local midnight of the chosen day. */
export function DayField({ name, id, label, value, onChange }) {
  const [isOpen, setOpen] = useState(false);
  const { lang, dir } = document.documentElement;
  const [day, setDay] = useState(new Date(`${value}T00:00`));
  function choose(next) {
    setDay(next);
    setOpen(false);
    onChange(next);
  }
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Popover.Root open={isOpen} onOpenChange={setOpen}>
        <Popover.Trigger truth={name} id={id} className="control">
          {day.toLocaleDateString(lang, { dateStyle: 'long' })}
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content truth={`${name} calendar`} className="surface" align="start">
            <DayPicker
              mode="single"
              required
              dir={dir}
              locale={lang === 'he' ? he : enUS}
              defaultMonth={day}
              selected={day}
              onSelect={choose}
            />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </div>
  );
}
