<script setup lang="ts">
import { PencilLine, Trash2 } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { WrittenAnswer } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'

import AnswerDialog from './AnswerDialog.vue'

const POLL_MS = 1500

const { t, d } = useI18n()
const confirmDelete = useConfirmedDelete()
const dialog = shallowRef<{ written?: WrittenAnswer }>()
const listing = useListing((query) => unwrap(api.GET('/api/admin/feedback/answers', { params: { query } })))
const isBeingRead = ({ status }: WrittenAnswer) => status === 'queued' || status === 'processing'

useIntervalFn(() => listing.page?.items.some(isBeingRead) && listing.reload(), POLL_MS)

function remove({ id, name }: WrittenAnswer) {
  confirmDelete(t('feedback.answers.deleteTitle'), t('feedback.answers.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/knowledge/documents/{id}', { params: { path: { id } } }))
    await listing.reload()
  })
}
</script>

<template>
  <section class="stack" :aria-label="t('feedback.answers.title')">
    <div class="tools row">
      <p class="about muted">{{ t('feedback.answers.about') }}</p>
      <NButton type="primary" @click="dialog = {}">{{ t('feedback.answers.write') }}</NButton>
    </div>
    <PagedList :label="t('feedback.answers.title')" :listing>
      <template #default="{ item }">
        <div class="about">
          <p class="question" dir="auto">{{ item.questions[0] }}</p>
          <p class="truncate" dir="auto">{{ item.answer }}</p>
          <p class="muted small">
            {{ item.name }} · {{ item.collection }} · {{ d(new Date(item.updatedAt), { dateStyle: 'medium' }) }}
          </p>
        </div>
        <span v-if="item.status !== 'ready'" class="tag" :class="{ danger: item.status === 'failed' }">{{
          t(`knowledge.status.${item.status}`)
        }}</span>
        <span class="buttons row" role="group" :aria-label="item.name">
          <IconButton :icon="PencilLine" :label="t('feedback.answers.edit')" @click="dialog = { written: item }" />
          <IconButton :icon="Trash2" :label="t('common.delete')" @click="remove(item)" />
        </span>
      </template>
      <template #empty><EmptyState :icon="PencilLine" :title="t('feedback.answers.none')" /></template>
    </PagedList>
    <AnswerDialog v-if="dialog" v-bind="dialog" @saved="listing.reload" @close="dialog = undefined" />
  </section>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
}
.about {
  flex: 1 1 200px;
  min-width: 0;
}
.question {
  font-weight: 500;
}
.buttons {
  gap: 0;
}
</style>
