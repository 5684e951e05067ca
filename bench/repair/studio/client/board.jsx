// The board of tasks. It uses GraphQL.
import { useState } from 'react';
import {
  Button,
  Card,
  Checkbox,
  FormControlLabel,
  Paper,
  Stack,
  TextField,
  Typography,
} from '@mui/material';
import { mutate, query } from './api.js';
import { ActionMenu, FormDialog, Row, Screen } from './parts.jsx';
import { t, useData, useForm, useStored } from './state.js';

const COLUMNS = ['todo', 'doing', 'done'];
const ME = 'Mina Okafor';

function NewTask({ column, commit, onClose }) {
  const [values, field] = useForm({ column });
  const add = () => commit(mutate('createTask', values), t('taskAdded'));
  return (
    <FormDialog name="task" title={t('newTask')} submit={t('add')} onSubmit={add} onClose={onClose}>
      <TextField truth="task title" label={t('title')} {...field('title')} />
      <TextField truth="task description" label={t('description')} {...field('description')} />
    </FormDialog>
  );
}

function Task({ task: { id, title, column, assignee }, commit }) {
  const change = (name, fields) => commit(mutate(name, { id, ...fields }), t('taskUpdated'));
  const items = {
    assignToMe: () => change('updateTask', { assignee: ME }),
    archive: () => change('archiveTask'),
  };
  return (
    <Card truth={id} component="article" data-testid={`task-${id}`} sx={{ p: 1 }}>
      <Typography truth={`${id} title`} component="h3" className="task-title">
        {title}
      </Typography>
      <Row>
        <Typography variant="caption" sx={{ flex: 1 }}>
          {assignee}
        </Typography>
        {column === 'todo' && (
          <Button
            truth={`${id} start`}
            size="small"
            onClick={() => change('updateTask', { column: 'doing' })}
          >
            {t('start')}
          </Button>
        )}
        {column === 'doing' && (
          <Button
            truth={`${id} complete`}
            size="small"
            onClick={() => change('updateTask', { column: 'done' })}
          >
            {t('complete')}
          </Button>
        )}
        <ActionMenu name={id} label={t('taskActions')} items={items} />
      </Row>
    </Card>
  );
}

export function Board() {
  const [tasks, commit] = useData(() => query('tasks', 'id title column assignee'));
  const [isMine, setMine] = useStored('board.mine', false);
  const [adding, setAdding] = useState();
  if (!tasks) return null;
  const shown = tasks.filter((it) => !isMine || it.assignee === ME);
  const actions = (
    <FormControlLabel
      truth="only mine"
      label={t('onlyMine')}
      control={<Checkbox checked={isMine} onChange={() => setMine(!isMine)} />}
    />
  );
  return (
    <Screen name="board" actions={actions}>
      <Row sx={{ alignItems: 'start' }}>
        {COLUMNS.map((column) => (
          <Paper
            truth={`${column} column`}
            key={column}
            component="section"
            aria-label={t(column)}
            variant="outlined"
            sx={{ flex: 1, p: 1 }}
          >
            <Stack spacing={1}>
              <Typography truth={`${column} heading`} component="h2">
                {t(column)}
              </Typography>
              {shown
                .filter((it) => it.column === column)
                .map((task) => (
                  <Task key={task.id} task={task} commit={commit} />
                ))}
              <Button truth={`add to ${column}`} onClick={() => setAdding(column)}>
                {t('addTask')}
              </Button>
            </Stack>
          </Paper>
        ))}
      </Row>
      {adding && <NewTask column={adding} commit={commit} onClose={() => setAdding(undefined)} />}
    </Screen>
  );
}
