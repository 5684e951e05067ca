// A list made with TanStack Virtual, which renders only the rows in view. Only patches import it.
import { useRef } from 'react';
import { useVirtualizer } from './libraries.js';

export function VirtualList({ name, className, rows, rowHeight }) {
  const scroller = useRef(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 5,
  });
  return (
    <div ref={scroller} className={className} style={{ width: 320, height: 560, overflow: 'auto' }}>
      <div truth={name} style={{ position: 'relative', height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, size, start }) => (
          <div
            key={key}
            style={{
              position: 'absolute',
              top: 0,
              width: '100%',
              height: size,
              transform: `translateY(${start}px)`,
            }}
          >
            {rows[index]}
          </div>
        ))}
      </div>
    </div>
  );
}
