// Components made of React Aria Components. Only patches import them.
import { useState } from 'react';
import {
  AriaButton as Button,
  AriaDateField as DateField,
  AriaDialog as Dialog,
  AriaLabel as Label,
  CheckboxButton,
  CheckboxField,
  DateInput,
  DateSegment,
  Disclosure,
  DisclosurePanel,
  Heading,
  Modal,
  ModalOverlay,
} from './libraries.js';
import { t } from './state.js';
import { addStyles } from './styles.js';

addStyles(`
  .scrim[data-entering] { animation: appear 200ms }
  .scrim[data-exiting] { animation: vanish 150ms }
  .react-aria-DisclosurePanel { height: var(--disclosure-panel-height); overflow: clip; transition: height 250ms }
  .tick { position: relative; display: flex; gap: 8px; align-items: center }
  .tick .indicator { width: 18px; height: 18px; border: 2px solid #777; border-radius: 4px; transition: all 200ms }
  .tick[data-selected] .indicator { border-color: #1976d2; background: #1976d2 }
`);

export const Tick = ({ name, children, ...field }) => (
  <CheckboxField {...field}>
    <CheckboxButton truth={name} className="tick">
      <div className="indicator" />
      {children}
    </CheckboxButton>
  </CheckboxField>
);

export const SegmentedDate = ({ name, label, onChange }) => (
  <DateField truth={name} className="field" onChange={(day) => onChange(day?.toString())}>
    <Label>{label}</Label>
    <DateInput className="control">{(segment) => <DateSegment segment={segment} />}</DateInput>
  </DateField>
);

export const Collapsed = ({ name, title, children }) => (
  <Disclosure>
    <Heading>
      <Button truth={`${name} toggle`} slot="trigger" className="control">
        {title}
      </Button>
    </Heading>
    <DisclosurePanel>
      <div className="field" style={{ paddingTop: 8 }}>
        {children}
      </div>
    </DisclosurePanel>
  </Disclosure>
);

/** Each page is the key of a text. */
export function Tour({ title, pages, isOpen, onEnd }) {
  const [page, setPage] = useState(0);
  const isLast = page === pages.length - 1;
  return (
    <ModalOverlay className="scrim" isOpen={isOpen} onOpenChange={onEnd}>
      <Modal>
        <Dialog truth="tour" className="surface modal">
          <Heading slot="title">{title}</Heading>
          <p>{t(pages[page])}</p>
          <div className="buttons">
            <Button truth="tour skip" slot="close" className="control">
              {t('skip')}
            </Button>
            <Button
              truth="tour next"
              className="control"
              onPress={isLast ? onEnd : () => setPage(page + 1)}
            >
              {t(isLast ? 'finish' : 'next')}
            </Button>
          </div>
        </Dialog>
      </Modal>
    </ModalOverlay>
  );
}
