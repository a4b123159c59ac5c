<script setup lang="ts">
import { BookOpen, Lock, Pencil, Plus, Trash2 } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { computed, ref, shallowRef, type Component } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { DataSource, Join, Note, NoteKind } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import PageStepper from '@/design/PageStepper.vue'

import DescriptionDialog from './DescriptionDialog.vue'
import ExampleDialog from './ExampleDialog.vue'
import JoinDialog from './JoinDialog.vue'
import MeasureDialog from './MeasureDialog.vue'

const PAGE_SIZE = 15
const DIALOGS: Record<NoteKind, Component> = {
  descriptions: DescriptionDialog,
  measures: MeasureDialog,
  joins: JoinDialog,
  examples: ExampleDialog,
}

/** An entry without a `note` is a foreign key of the database, which cannot be changed here. */
interface Entry {
  note?: Note
  title: string
  text?: string
  code?: string
  synonyms?: string[]
}

const props = defineProps<{ source: DataSource; kind: NoteKind }>()
const emit = defineEmits<{ saved: [source: DataSource] }>()

const { t } = useI18n()
const confirmDelete = useConfirmedDelete()
const search = ref('')
const offset = ref(0)
const editing = shallowRef<{ note?: Note }>()
const notes = computed<Note[]>(() => props.source.notes[props.kind] ?? [])
const entries = computed<Entry[]>(() => [
  ...notes.value.map((note) => ({ note, ...describe(note) })),
  ...(props.kind === 'joins' ? props.source.joins : []).map((join) => ({
    title: joinTitle(join),
    text: t('data.joins.foreignKey'),
  })),
])
const found = computed(() => {
  const words = search.value.trim().toLowerCase()
  return entries.value.filter(({ title, text, code, synonyms }) =>
    [title, text, code, synonyms].join(' ').toLowerCase().includes(words),
  )
})

function describe(note: Note): Entry {
  if ('sql' in note) return { title: note.question, code: note.sql }
  if ('toTable' in note) return { title: joinTitle(note) }
  if ('expression' in note) {
    const text = t('data.measures.over', {
      aggregate: t(`data.measures.${note.aggregate ?? 'sum'}`),
      table: note.table,
    })
    return { title: note.name, text, code: note.expression, synonyms: note.synonyms }
  }
  return { title: [note.table, note.column].filter(Boolean).join('.'), text: note.description, synonyms: note.synonyms }
}

function joinTitle({ table, columns, toTable, toColumns }: Join): string {
  return `${table} (${columns.join(', ')}) → ${toTable} (${toColumns.join(', ')})`
}

async function store(changed: Note[]) {
  const body = { ...props.source.notes, [props.kind]: changed }
  emit(
    'saved',
    await unwrap(api.PUT('/api/admin/data-sources/{id}/notes', { params: { path: { id: props.source.id } }, body })),
  )
}

function save(note: Note) {
  const earlier = editing.value?.note
  return store(earlier ? notes.value.map((one) => (one === earlier ? note : one)) : [note, ...notes.value])
}

function remove({ note, title }: Entry) {
  confirmDelete(t('data.notes.deleteTitle'), t('data.notes.deleteText', { title }), () =>
    store(notes.value.filter((one) => one !== note)),
  )
}
</script>

<template>
  <section class="stack" :aria-label="t(`data.${kind}.title`)">
    <div class="head row">
      <p class="muted">{{ t(`data.${kind}.lead`) }}</p>
      <NButton :disabled="!source.allowedTableCount" @click="editing = {}"
        ><template #icon><Plus /></template>{{ t(`data.${kind}.add`) }}</NButton
      >
    </div>
    <NInput
      v-if="entries.length > PAGE_SIZE || search"
      v-model:value="search"
      clearable
      :placeholder="t('data.notes.search')"
      :input-props="{ 'aria-label': t('data.notes.search') }"
    />
    <ul v-if="found.length" class="card plain-list divided">
      <li v-for="(entry, index) in found.slice(offset, offset + PAGE_SIZE)" :key="index" class="row">
        <div class="grow">
          <h3>{{ entry.title }}</h3>
          <p v-if="entry.text" class="muted">{{ entry.text }}</p>
          <code v-if="entry.code" class="verbatim small">{{ entry.code }}</code>
          <p v-if="entry.synonyms?.length" class="muted small">
            {{ t('data.notes.also', { synonyms: entry.synonyms.join(', ') }) }}
          </p>
        </div>
        <template v-if="entry.note">
          <IconButton :icon="Pencil" :label="t('data.notes.change', { title: entry.title })" @click="editing = entry" />
          <IconButton :icon="Trash2" :label="t('data.notes.delete', { title: entry.title })" @click="remove(entry)" />
        </template>
      </li>
    </ul>
    <div v-else class="card">
      <EmptyState
        v-if="source.allowedTableCount"
        :icon="BookOpen"
        :title="t(search ? 'data.notes.noMatch' : `data.${kind}.empty`)"
      />
      <EmptyState v-else :icon="Lock" :title="t('data.notes.closed')" :text="t('data.notes.closedText')" />
    </div>
    <PageStepper v-model:offset="offset" :total="found.length" :size="PAGE_SIZE" />
    <component
      :is="DIALOGS[kind]"
      v-if="editing"
      :source
      :note="editing.note"
      :title="t(editing.note ? `data.${kind}.change` : `data.${kind}.add`)"
      :save
      @close="editing = undefined"
    />
  </section>
</template>

<style scoped>
.head {
  flex-wrap: wrap;
  gap: 12px 24px;
}
.head p {
  flex: 1 1 280px;
}
li {
  padding: 12px 12px 12px 20px;
}
code {
  font-family: var(--font-code);
}
</style>
