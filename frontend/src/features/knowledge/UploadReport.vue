<script setup lang="ts">
import { CircleAlert } from '@lucide/vue'
import { NButton, NProgress } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { ApiError } from '@/api/client'
import { FormError, useErrorText } from '@/api/requests'

import { useUploads } from './uploads'

const { t, n } = useI18n()
const errorText = useErrorText()
const uploads = useUploads()

const fileIsAtFault = (error: unknown) =>
  error instanceof FormError || (error instanceof ApiError && [400, 413, 415, 422].includes(error.status))
</script>

<template>
  <div v-if="uploads.busy" class="sending stack" role="status">
    {{ t('knowledge.upload.sending', { finished: n(uploads.finished), total: n(uploads.total) }) }}
    <NProgress
      :percentage="(100 * uploads.finished) / uploads.total"
      :show-indicator="false"
      :height="4"
      color="var(--accent)"
      processing
    />
  </div>
  <section v-if="uploads.refusals.length" class="refusals" role="alert">
    <header class="row">
      <CircleAlert class="danger" />
      <h3 class="grow">{{ t('knowledge.upload.refused', uploads.refusals.length) }}</h3>
      <NButton size="small" quaternary @click="uploads.refusals = []">{{ t('knowledge.upload.dismiss') }}</NButton>
    </header>
    <ul class="plain-list">
      <li v-for="{ upload, error } in uploads.refusals" :key="`${upload.collection}/${upload.name}`" class="row">
        <div class="grow">
          <strong v-if="!errorText(error).includes(upload.name)">{{ upload.name }}</strong>
          <p>{{ errorText(error) }}</p>
        </div>
        <NButton v-if="!fileIsAtFault(error)" size="small" @click="uploads.send(upload)">{{
          t('common.retry')
        }}</NButton>
      </li>
    </ul>
  </section>
</template>

<style scoped>
.sending {
  gap: 6px;
}
.refusals {
  padding: 10px 12px 10px 16px;
  border-radius: var(--radius);
  background: color-mix(in srgb, var(--danger) 8%, var(--page));
}
ul {
  max-height: 280px;
  overflow-y: auto;
}
li {
  padding-block: 6px;
  padding-inline-start: 24px;
}
strong {
  font-weight: 500;
}
</style>
