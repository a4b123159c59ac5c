<script setup lang="ts">
import { NButton, NCheckbox, NInput, NInputNumber, NSelect, useMessage } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'
import type { ChatForm, Preset } from '@/api/types'
import FormCard from '@/design/FormCard.vue'
import FormField from '@/design/FormField.vue'
import PreviewPanel from '@/features/evaluation/PreviewPanel.vue'

const props = defineProps<{
  name: 'chat' | 'fallback' | 'vision' | 'embedding' | 'rerank'
  saved?: ChatForm | null
  defaultModel?: string
  presets: Preset[]
  save: (form: ChatForm) => Promise<void>
  restore: () => Promise<void>
  test: (form: ChatForm) => Promise<string>
}>()

const { t, te } = useI18n()
const toast = useMessage()
const draft = ref<ChatForm>()
const verdict = ref('')
const running = ref<keyof typeof actions>('save')

const hasDefault = computed(() => props.name === 'embedding' || props.name === 'rerank')
const previewing = ref(false)
const isEdited = computed(() => JSON.stringify(draft.value) !== JSON.stringify(props.saved))
// With nothing edited, the only change on offer is the way back.
const isDefault = computed(() => props.saved?.provider === 'local' && props.saved.model === props.defaultModel)
const previewText = computed(() => (isEdited.value ? 'action' : hasDefault.value ? 'ofDefault' : 'ofRemoval'))
const isOwnOllama = computed(
  () => props.saved?.provider === 'ollama' && !props.saved.baseUrl && draft.value?.provider === 'ollama',
)
const providers = computed(() =>
  props.presets.map(({ provider }) => ({
    value: provider,
    label: te(`models.providers.${provider}`) ? t(`models.providers.${provider}`) : provider,
  })),
)
const addressHint = computed(() => {
  const key = `models.addressHints.${isOwnOllama.value ? 'own' : draft.value?.provider}`
  return t(te(key) ? key : 'models.addressHints.other')
})

const showSaved = () => (draft.value = props.saved ? { ...props.saved } : undefined)
const actions = {
  save: () => props.save(draft.value!).then(confirm),
  restore: () => props.restore().then(confirm),
  test: async () => (verdict.value = await props.test(draft.value!)),
}
const { busy, problem, submit } = useSubmission(() => actions[running.value]())

// By value, because polling brings a new object every second and must not undo typing.
watch(() => JSON.stringify(props.saved), showSaved, { immediate: true })
watch(draft, () => (verdict.value = ''), { deep: true })

const standardAddress = (provider: string) => props.presets.find((each) => each.provider === provider)?.baseUrl ?? ''

// A key is never carried over to another provider.
function choose(provider: string) {
  if (provider === props.saved?.provider) return showSaved()
  draft.value = { provider, model: '', ...(!hasDefault.value && { contextTokens: 128_000, callsTools: true }) }
}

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
  <FormCard :title="t(`models.${name}.title`)" :lead="t(`models.${name}.lead`)" :problem @submit="run('save')">
    <slot />
    <div v-if="draft" class="columns">
      <FormField v-slot="{ input }" :label="t('models.provider')">
        <NSelect
          :value="draft.provider"
          :options="providers"
          :input-props="input"
          :virtual-scroll="false"
          filterable
          @update:value="choose"
        />
      </FormField>
      <FormField
        v-slot="{ input }"
        :label="t('models.model.label')"
        :hint="t(draft.provider === 'local' ? 'models.model.local' : 'models.model.service')"
      >
        <NInput v-model:value="draft.model" placeholder="" :input-props="{ ...input, required: true }" />
      </FormField>
      <template v-if="draft.provider !== 'local'">
        <FormField v-slot="{ input }" :label="t('models.address')" :hint="addressHint">
          <NInput
            v-model:value="draft.baseUrl"
            :placeholder="isOwnOllama ? '' : standardAddress(draft.provider)"
            :input-props="input"
          />
        </FormField>
        <FormField v-slot="{ input }" :label="t('models.key')" :hint="t('models.keyHint')">
          <NInput
            v-model:value="draft.apiKey"
            placeholder=""
            :type="draft.apiKey === saved?.apiKey ? 'text' : 'password'"
            :input-props="{ ...input, autocomplete: 'off' }"
          />
        </FormField>
      </template>
      <template v-if="name === 'chat' || name === 'fallback'">
        <FormField v-slot="{ input }" :label="t('models.context')" :hint="t('models.contextHint')">
          <NInputNumber
            :value="draft.contextTokens"
            :min="1024"
            :precision="0"
            :show-button="false"
            placeholder="128000"
            :input-props="input"
            @update:value="draft.contextTokens = $event ?? undefined"
          />
        </FormField>
        <div class="tools">
          <NCheckbox v-model:checked="draft.callsTools">{{ t('models.tools') }}</NCheckbox>
          <p class="muted small">{{ t('models.toolsHint') }}</p>
        </div>
      </template>
    </div>
    <PreviewPanel
      v-if="previewing"
      :proposal="{ [name]: isEdited ? draft : null }"
      @apply="run(isEdited ? 'save' : 'restore')"
      @close="previewing = false"
    />
    <template #footer>
      <template v-if="draft">
        <span class="verdict muted small" role="status">{{ verdict }}</span>
        <NButton v-if="saved" quaternary :loading="busy && running === 'restore'" @click="run('restore')">{{
          t(hasDefault ? 'models.restore' : 'models.remove')
        }}</NButton>
        <NButton v-else quaternary @click="showSaved">{{ t('common.cancel') }}</NButton>
        <NButton :loading="busy && running === 'test'" @click="run('test')">{{ t('models.test') }}</NButton>
        <NButton
          v-if="(hasDefault || name === 'chat') && (isEdited || !isDefault)"
          :disabled="!draft.model"
          @click="previewing = true"
          >{{ t(`evaluation.preview.${previewText}`) }}</NButton
        >
        <NButton type="primary" attr-type="submit" :loading="busy && running === 'save'">{{
          t('common.save')
        }}</NButton>
      </template>
      <template v-else>
        <span class="verdict muted small">{{ t(`models.${name}.none`) }}</span>
        <NButton :type="name === 'chat' ? 'primary' : 'default'" @click="choose('openai')">{{
          t('models.connect')
        }}</NButton>
      </template>
    </template>
  </FormCard>
</template>

<style scoped>
.columns {
  grid-template-columns: repeat(auto-fit, minmax(min(100%, max(260px, 40%)), 1fr));
  gap: 20px;
}
.tools {
  display: grid;
  align-content: end;
  gap: 6px;
}
.verdict {
  flex: 1 1 auto;
}
</style>
