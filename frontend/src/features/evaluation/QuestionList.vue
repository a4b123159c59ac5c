<script setup lang="ts">
import { Download, MessageCircleQuestionMark, Pencil, Plus, Trash2, Upload } from '@lucide/vue'
import { NButton, useMessage } from 'naive-ui'
import { ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import { appPath } from '@/basePath'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import FileField from '@/design/FileField.vue'
import FormDialog from '@/design/FormDialog.vue'
import IconButton from '@/design/IconButton.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'

import QuestionDialog from './QuestionDialog.vue'
import QuestionText from './QuestionText.vue'
import type { SetQuestion } from './shapes'

const LARGEST_MB = 10
const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines' }

const { id } = defineProps<{ id: string }>()
const emit = defineEmits<{ changed: [] }>()

const { t, n } = useI18n()
const toast = useMessage()
const confirmDelete = useConfirmedDelete()
const path = { id }
const editing = shallowRef<{ question?: SetQuestion }>()
const importing = ref(false)
const file = shallowRef<File>()
const listing = useListing((query) =>
  unwrap(api.GET('/api/admin/evaluation/sets/{id}/questions', { params: { path, query } })),
)

function refresh() {
  emit('changed')
  return listing.reload()
}

async function importFile() {
  if (file.value!.size > LARGEST_MB * 2 ** 20) throw new FormError(t('common.errors.tooLarge'))
  const form = new FormData()
  form.set('file', file.value!)
  const upload = { params: { path }, body: { file: '' }, bodySerializer: () => form }
  const { added, updated } = await unwrap(api.POST('/api/admin/evaluation/sets/{id}/import', upload))
  toast.success(t('evaluation.import.done', { added: n(added), updated: n(updated) }))
  await refresh()
}

function remove({ id: question, question: text }: SetQuestion) {
  confirmDelete(t('evaluation.questions.deleteTitle'), text, async () => {
    const params = { path: { id, question } }
    await unwrap(api.DELETE('/api/admin/evaluation/sets/{id}/questions/{question}', { params }))
    await refresh()
  })
}
</script>

<template>
  <section class="stack" :aria-label="t('evaluation.questions.title')">
    <div class="tools row">
      <NButton @click="editing = {}"
        ><template #icon><Plus /></template>{{ t('evaluation.questions.add') }}</NButton
      >
      <NButton class="last" @click="importing = true"
        ><template #icon><Upload /></template>{{ t('evaluation.import.action') }}</NButton
      >
      <div v-if="listing.page?.total" class="row">
        <NButton
          v-for="(name, format) in FORMATS"
          :key="format"
          quaternary
          tag="a"
          download
          :aria-label="t('evaluation.questions.export', { format: name })"
          :href="appPath(`/api/admin/evaluation/sets/${id}/export?format=${format}`)"
          ><template #icon><Download /></template>{{ name }}</NButton
        >
      </div>
    </div>
    <PagedList :label="t('evaluation.questions.title')" :listing>
      <template #default="{ item }">
        <QuestionText class="grow" :question="item" />
        <div class="row buttons">
          <IconButton
            :icon="Pencil"
            :label="t('evaluation.questions.edit', { question: item.question })"
            @click="editing = { question: item }"
          />
          <IconButton
            :icon="Trash2"
            :label="t('evaluation.questions.delete', { question: item.question })"
            @click="remove(item)"
          />
        </div>
      </template>
      <template #empty>
        <EmptyState
          :icon="MessageCircleQuestionMark"
          :title="t('evaluation.questions.empty')"
          :text="t('evaluation.questions.emptyText')"
        />
      </template>
    </PagedList>

    <QuestionDialog v-if="editing" :id :question="editing.question" @saved="refresh" @close="editing = undefined" />
    <FormDialog
      v-if="importing"
      :title="t('evaluation.import.title')"
      :submit-label="t('evaluation.import.action')"
      :action="importFile"
      @close="importing = false"
    >
      <p class="muted">{{ t('evaluation.import.lead') }}</p>
      <FileField
        :label="t('evaluation.import.file')"
        :hint="t('evaluation.import.fileHint', { limit: LARGEST_MB })"
        @choose="file = $event"
      />
    </FormDialog>
  </section>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
}
.last {
  margin-inline-end: auto;
}
.buttons {
  gap: 0;
}
</style>
