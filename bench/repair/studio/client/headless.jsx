// Components made of Headless UI. Only patches import them.
import { Button } from '@mui/material';
import {
  CloseButton,
  DialogBackdrop,
  DialogPanel,
  Field,
  HeadlessDialog as Dialog,
  HeadlessDialogTitle as DialogTitle,
  HeadlessLabel as Label,
  HeadlessPopover as Popover,
  Listbox,
  ListboxButton,
  ListboxOption,
  ListboxOptions,
  PopoverButton,
  PopoverPanel,
} from './libraries.js';
import { t } from './state.js';
import { addStyles } from './styles.js';

addStyles(`
  .fades { transition: opacity 200ms ease-out }
  .fades[data-closed] { opacity: 0 }
`);

export const ConfirmingButton = ({ name, question, accept, onAccept, children }) => (
  <Popover>
    <PopoverButton truth={name} as={Button}>
      {children}
    </PopoverButton>
    <PopoverPanel truth={`${name} question`} transition anchor="bottom" className="surface fades">
      <p>{question}</p>
      <div className="buttons">
        <CloseButton truth={`${name} decline`} as={Button}>
          {t('cancel')}
        </CloseButton>
        <CloseButton truth={`${name} accept`} as={Button} variant="contained" onClick={onAccept}>
          {accept}
        </CloseButton>
      </div>
    </PopoverPanel>
  </Popover>
);

export const Sheet = ({ name, title, children, ...dialog }) => (
  <Dialog {...dialog}>
    <DialogBackdrop transition className="scrim fades" />
    <DialogPanel truth={`${name} dialog`} transition className="surface modal fades">
      <DialogTitle>{title}</DialogTitle>
      {children}
    </DialogPanel>
  </Dialog>
);

/** `options` has a text for each value. */
export const ListboxField = ({ name, label, options, value, onChange }) => (
  <Field className="field">
    <Label>{label}</Label>
    <Listbox value={value} onChange={onChange}>
      <ListboxButton truth={name} className="control">
        {options[value]}
      </ListboxButton>
      <ListboxOptions transition className="surface fades">
        {Object.entries(options).map(([key, text]) => (
          <ListboxOption truth={`${name} ${text}`} key={key} value={key} className="choice">
            {text}
          </ListboxOption>
        ))}
      </ListboxOptions>
    </Listbox>
  </Field>
);
