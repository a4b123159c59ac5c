<script setup lang="ts">
import { Plus, X } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import type { ToolService } from '@/api/types'
import IconButton from '@/design/IconButton.vue'
import TextField from '@/design/TextField.vue'

import type { ServiceDraft } from './service'

defineProps<{ kind: ToolService['kind'] }>()
const draft = defineModel<ServiceDraft>({ required: true })

const { t } = useI18n()
const forwards = !!(draft.value.forwardHeaders || draft.value.forwardCookies)
</script>

<template>
  <TextField v-model="draft.name" :label="t('tools.service.name')" />
  <TextField v-model="draft.url" code :label="t('tools.service.url')" :hint="t(`tools.kind.${kind}Url`)" />
  <div v-for="(header, index) in draft.headers" :key="index" class="header row">
    <div class="columns grow">
      <TextField v-model="header.name" code :label="t('tools.service.header')" />
      <TextField
        v-model="header.value"
        type="password"
        :optional="header.saved"
        :label="t('tools.service.secret')"
        :hint="t(header.saved ? 'tools.service.secretKept' : 'tools.service.secretHint')"
      />
    </div>
    <IconButton
      :icon="X"
      :label="t('forms.remove', { name: header.name || t('tools.service.header') })"
      @click="draft.headers.splice(index, 1)"
    />
  </div>
  <div>
    <NButton size="small" @click="draft.headers.push({ name: draft.headers.length ? '' : 'Authorization', value: '' })"
      ><template #icon><Plus /></template>{{ t('tools.service.addHeader') }}</NButton
    >
  </div>
  <details :open="forwards">
    <summary>{{ t('tools.service.forward') }}</summary>
    <div class="stack">
      <p class="muted small">{{ t('tools.service.forwardHint') }}</p>
      <TextField v-model="draft.forwardHeaders" code optional :label="t('tools.service.forwardHeaders')" />
      <TextField v-model="draft.forwardCookies" code optional :label="t('tools.service.forwardCookies')" />
    </div>
  </details>
</template>

<style scoped>
.header {
  align-items: start;
}
.header > button {
  margin-top: 30px;
}
.columns {
  gap: 12px;
}
summary {
  cursor: pointer;
}
details > .stack {
  margin-top: 8px;
}
</style>
