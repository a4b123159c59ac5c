<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import FormCard from '@/design/FormCard.vue'
import PreviewPanel from '@/features/evaluation/PreviewPanel.vue'
import type { Proposal } from '@/features/evaluation/shapes'

const PRESETS = ['english', 'multilingual'] as const
type SearchPreset = (typeof PRESETS)[number]

defineProps<{ saved?: SearchPreset | null; models: Record<string, Proposal> }>()
const emit = defineEmits<{ changed: [] }>()

const { t } = useI18n()
const toast = useMessage()
const wanted = ref<SearchPreset>('multilingual')
const previewed = ref<SearchPreset>()

const { busy, problem, submit } = useSubmission(async () => {
  await unwrap(api.PUT('/api/admin/ai/search-preset', { body: { name: wanted.value } }))
  emit('changed')
  toast.success(t('models.saved'))
})

function choose(name: SearchPreset) {
  if (busy.value) return
  wanted.value = name
  void submit()
}
</script>

<template>
  <FormCard :title="t('models.languages.title')" :lead="t('models.languages.lead')" :problem>
    <dl class="stack">
      <div v-for="name in PRESETS" :key="name">
        <dt>{{ t(`models.languages.${name}.name`) }}</dt>
        <dd class="muted">{{ t(`models.languages.${name}.text`) }}</dd>
      </div>
    </dl>
    <PreviewPanel
      v-if="previewed"
      :proposal="models[previewed]!"
      @apply="choose(previewed)"
      @close="previewed = undefined"
    />
    <template #footer>
      <span class="state muted small" role="status">{{
        t(busy ? 'models.languages.preparing' : `models.languages.${saved ?? 'custom'}.chosen`)
      }}</span>
      <template v-for="name in PRESETS.filter((each) => each !== saved)" :key="name">
        <NButton quaternary @click="previewed = name">{{
          t('evaluation.preview.named', { name: t(`models.languages.${name}.name`) })
        }}</NButton>
        <NButton :loading="busy && wanted === name" @click="choose(name)">{{
          t(`models.languages.${name}.choose`)
        }}</NButton></template
      >
    </template>
  </FormCard>
</template>

<style scoped>
dl,
dd {
  margin: 0;
}
dl {
  gap: 12px;
}
dt {
  font-weight: 600;
}
.state {
  flex: 1 1 auto;
}
</style>
