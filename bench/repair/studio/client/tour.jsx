// A tour of the app, in a drawer. Only patches import it.
import { useState } from 'react';
import { Box, Button, Drawer, Stack, Typography } from '@mui/material';
import { useRemote } from './remote.jsx';
import { t } from './state.js';

const FADE_IN = { animation: 'fade-in 120ms', '@keyframes fade-in': { from: { opacity: 0 } } };

/** Like most carousels, it does not move on while a slide is still coming in. */
function Slides() {
  const slides = useRemote('tour');
  const [index, setIndex] = useState(0);
  const [hasEntered, setEntered] = useState(false);
  function next() {
    if (!hasEntered) return;
    setEntered(false);
    setIndex((index + 1) % slides.length);
  }
  return (
    <Stack spacing={2} sx={{ width: 360, p: 2 }}>
      <Box sx={{ height: 120 }}>
        {slides && (
          <Typography
            key={index}
            component="h2"
            className="tour-slide"
            data-state={hasEntered ? 'entered' : 'entering'}
            onAnimationEnd={() => setEntered(true)}
            sx={FADE_IN}
          >
            {slides[index].title}
          </Typography>
        )}
      </Box>
      <Button onClick={next}>{t('next')}</Button>
    </Stack>
  );
}

export function Tour() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>{t('takeTour')}</Button>
      <Drawer anchor="right" open={isOpen} transitionDuration={600} onClose={() => setOpen(false)}>
        <Slides />
      </Drawer>
    </>
  );
}
