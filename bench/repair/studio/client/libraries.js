// What flow cases may import besides vendor.js. Both files go into one bundle, so each name is unique.
export { Slide, Step, StepLabel, Stepper } from '@mui/material';
export {
  AlertDialog as RadixAlertDialog,
  Dialog as RadixDialog,
  DropdownMenu as RadixDropdownMenu,
  Popover as RadixPopover,
  Select as RadixSelect,
} from 'radix-ui';
export {
  CloseButton,
  Dialog as HeadlessDialog,
  DialogBackdrop,
  DialogPanel,
  DialogTitle as HeadlessDialogTitle,
  Field,
  Label as HeadlessLabel,
  Listbox,
  ListboxButton,
  ListboxOption,
  ListboxOptions,
  Popover as HeadlessPopover,
  PopoverButton,
  PopoverPanel,
} from '@headlessui/react';
export {
  Button as AriaButton,
  CheckboxButton,
  CheckboxField,
  DateField as AriaDateField,
  DateInput,
  DateSegment,
  Dialog as AriaDialog,
  Disclosure,
  DisclosurePanel,
  Heading,
  Label as AriaLabel,
  Modal,
  ModalOverlay,
} from 'react-aria-components';
export { useVirtualizer } from '@tanstack/react-virtual';
export { DayPicker } from 'react-day-picker';
export { enUS, he } from 'react-day-picker/locale';
export { default as dayPickerStyles } from 'react-day-picker/style.css';
