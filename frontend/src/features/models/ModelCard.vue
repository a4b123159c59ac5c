<script setup lang="ts">
import { NButton, NInput, NRadioButton, NRadioGroup, useMessage } from 'naive-ui'
import { ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'
import type { ModelForm } from '@/api/types'
import FormField from '@/design/FormField.vue'
import ProblemNote from '@/design/ProblemNote.vue'

const props = defineProps<{
  name: string
  saved: ModelForm
  save: (form: ModelForm) => Promise<void>
  restore: () => Promise<void>
  test: (form: ModelForm) => Promise<string>
}>()

const { t } = useI18n()
const toast = useMessage()
const draft = ref({ ...props.saved })
const verdict = ref('')
const running = ref<keyof typeof actions>('save')

const form = (): ModelForm =>
  draft.value.provider === 'local' ? { provider: 'local', model: draft.value.model } : draft.value
const showSaved = () => (draft.value = { ...props.saved })
const actions = {
  save: () => props.save(form()).then(confirm),
  restore: () => props.restore().then(confirm),
  test: async () => (verdict.value = await props.test(form())),
}
const { busy, problem, submit } = useSubmission(() => actions[running.value]())

// By value, because polling brings a new object every second and must not undo typing.
watch(() => JSON.stringify(props.saved), showSaved)
watch(draft, () => (verdict.value = ''), { deep: true })

function confirm() {
  showSaved()
  toast.success(t('models.saved'))
}

function run(action: keyof typeof actions) {
  if (busy.value) return
  running.value = action
  verdict.value = ''
  void submit()
}
</script>

<template>
  <form class="card" :aria-label="t(`models.${name}.title`)" @submit.prevent="run('save')">
    <div class="fields stack">
      <header>
        <h2>{{ t(`models.${name}.title`) }}</h2>
        <p class="muted">{{ t(`models.${name}.lead`) }}</p>
      </header>
      <slot />
      <NRadioGroup v-model:value="draft.provider" :name role="radiogroup" :aria-label="t('models.provider.label')">
        <NRadioButton v-for="each in ['local', 'openai']" :key="each" :value="each">{{
          t(`models.provider.${each}`)
        }}</NRadioButton>
      </NRadioGroup>
      <FormField v-slot="{ input }" :label="t('models.model.label')" :hint="t(`models.model.${draft.provider}`)">
        <NInput v-model:value="draft.model" placeholder="" :input-props="{ ...input, required: true }" />
      </FormField>
      <template v-if="draft.provider !== 'local'">
        <FormField v-slot="{ input }" :label="t('models.address')" :hint="t('models.addressHint')">
          <NInput v-model:value="draft.baseUrl" placeholder="" :input-props="input" />
        </FormField>
        <FormField v-slot="{ input }" :label="t('models.key')" :hint="t('models.keyHint')">
          <NInput
            v-model:value="draft.apiKey"
            placeholder=""
            :type="draft.apiKey === saved.apiKey ? 'text' : 'password'"
            :input-props="{ ...input, autocomplete: 'off' }"
          />
        </FormField>
      </template>
      <ProblemNote :text="problem" />
    </div>
    <footer class="row">
      <span class="verdict muted small" role="status">{{ verdict }}</span>
      <NButton quaternary :loading="busy && running === 'restore'" @click="run('restore')">{{
        t('models.restore')
      }}</NButton>
      <NButton :loading="busy && running === 'test'" @click="run('test')">{{ t('models.test') }}</NButton>
      <NButton type="primary" attr-type="submit" :loading="busy && running === 'save'">{{ t('common.save') }}</NButton>
    </footer>
  </form>
</template>

<style scoped>
.fields {
  gap: 20px;
  padding: clamp(16px, 3vw, 24px);
}
h2 {
  margin-bottom: 4px;
}
footer {
  flex-wrap: wrap;
  padding: 12px clamp(16px, 3vw, 24px);
  border-top: 1px solid var(--line);
}
.verdict {
  flex: 1 1 auto;
}
</style>
