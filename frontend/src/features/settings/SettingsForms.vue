<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue'
import { useEventListener } from '@vueuse/core'
import { NButton, useDialog, useMessage } from 'naive-ui'
import { computed, nextTick, onMounted, ref, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave, useRoute } from 'vue-router'

import { FormError, useSubmission } from '@/api/requests'
import type { SettingInfo, Settings } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'
import { useSession } from '@/features/account/session'
import PreviewPanel from '@/features/evaluation/PreviewPanel.vue'

import { useEditing } from './editing'
import { groupFields, shapesAnswers, type Field } from './groups'
import LogoField from './LogoField.vue'
import SettingField from './SettingField.vue'

const props = defineProps<{ initial: Settings; described: SettingInfo[] }>()

const { t, n } = useI18n()
const route = useRoute()
const dialog = useDialog()
const toast = useMessage()
const session = useSession()
const groups = groupFields(props.described)
const form = useTemplateRef('form')
const { saved, draft, changed, problems, save, valuesOf, isDefault, reset, discard } = useEditing(
  props.initial,
  Object.values(groups).flat(),
)

const previewing = ref(false)
const previewable = computed(() => changed.value.filter(shapesAnswers))
const keysOf = (fields: Field[]) => fields.map(({ key }) => key)
const retentionWarning = computed(() =>
  draft.retentionDays && !problems.value.retentionDays
    ? t('settings.retention.warning', { count: n(draft.retentionDays) }, draft.retentionDays)
    : '',
)

const { busy, problem, submit } = useSubmission(async () => {
  try {
    if (Object.keys(problems.value).length) throw new FormError(t('settings.invalid'))
    if (!changed.value.length || !(await mayDelete())) return
    await save()
  } catch (error) {
    await nextTick()
    form.value?.querySelector<HTMLElement>('[data-invalid] :is(input, textarea)')?.focus()
    throw error
  }
  toast.success(t('settings.saved'))
  await session.reload()
})

function preview() {
  if (Object.keys(problems.value).length) void submit()
  else previewing.value = true
}

function mayDelete(): Promise<boolean> | true {
  if ((draft.retentionDays || Infinity) >= (saved.value.retentionDays || Infinity)) return true
  return new Promise((answer) =>
    dialog.error({
      title: t('settings.retention.confirm'),
      content: retentionWarning.value,
      showIcon: false,
      closable: false,
      positiveText: t('settings.retention.confirmAction'),
      negativeText: t('common.cancel'),
      positiveButtonProps: { size: 'medium' },
      negativeButtonProps: { size: 'medium' },
      onPositiveClick: () => answer(true),
      onAfterLeave: () => answer(false),
    }),
  )
}

function show(group: string) {
  const section = document.getElementById(`settings-${group}`)
  section?.scrollIntoView()
  section?.focus({ preventScroll: true })
}

watch(draft, () => (problem.value = ''))
onMounted(() => show(route.hash.slice(1)))
onBeforeRouteLeave(() => !changed.value.length || confirm(t('settings.leave')))
useEventListener('beforeunload', (event) => changed.value.length && event.preventDefault())
</script>

<template>
  <nav class="groups row" :aria-label="t('settings.groups')">
    <button v-for="(_, name) in groups" :key="name" class="card" @click="show(name)">
      {{ t(`settings.${name}.title`) }}
    </button>
  </nav>

  <form ref="form" class="stack" :aria-label="t('settings.title')" @submit.prevent="submit">
    <section
      v-for="(fields, name) in groups"
      :id="`settings-${name}`"
      :key="name"
      class="card stack"
      tabindex="-1"
      :aria-label="t(`settings.${name}.title`)"
    >
      <header class="row">
        <div class="words">
          <h2>{{ t(`settings.${name}.title`) }}</h2>
          <p class="muted">{{ t(`settings.${name}.lead`) }}</p>
        </div>
        <NButton v-if="!keysOf(fields).every(isDefault)" size="small" @click="reset(keysOf(fields))">{{
          t('settings.restore')
        }}</NButton>
      </header>
      <div class="fields">
        <SettingField
          v-for="field in fields"
          :key="field.key"
          :model-value="draft[field.key]"
          :field
          :problem="problems[field.key]"
          :is-default="isDefault(field.key)"
          @update:model-value="Object.assign(draft, { [field.key]: $event })"
          @reset="reset([field.key])"
        />
      </div>
      <LogoField v-if="name === 'site'" />
      <p v-if="name === 'retention' && retentionWarning" class="caution row" role="status">
        <TriangleAlert class="warning" />{{ retentionWarning }}
      </p>
    </section>

    <footer v-if="changed.length" class="card stack">
      <ProblemNote :text="problem" />
      <div class="row">
        <span class="grow" role="status">{{
          t('settings.unsaved', { count: n(changed.length) }, changed.length)
        }}</span>
        <NButton :disabled="busy" @click="discard">{{ t('settings.discard') }}</NButton>
        <NButton v-if="previewable.length" :disabled="busy" @click="preview">{{
          t('evaluation.preview.action')
        }}</NButton>
        <NButton type="primary" attr-type="submit" :loading="busy">{{ t('common.save') }}</NButton>
      </div>
    </footer>
  </form>
  <PreviewPanel
    v-if="previewing"
    :proposal="{ settings: valuesOf(previewable) }"
    @apply="submit"
    @close="previewing = false"
  />
</template>

<style scoped>
.groups {
  flex-wrap: wrap;
}
.groups button {
  padding: 5px 12px;
}
form {
  gap: 24px;
}
/* A focused field must not lie under the save bar. */
form :deep(:is(input, textarea, [role='switch'], section button)) {
  scroll-margin-block: 48px 180px;
}
section {
  gap: 20px;
  padding: clamp(16px, 3vw, 24px);
  outline: none;
  scroll-margin-top: 16px;
}
header {
  flex-wrap: wrap;
  align-items: start;
}
.words {
  flex: 1 1 180px;
}
h2 {
  margin-bottom: 4px;
}
.fields {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(240px, 100%), 1fr));
  gap: 20px 24px;
}
.caution {
  padding: 10px 12px;
  border-radius: 8px;
  background: color-mix(in srgb, var(--warning) 12%, var(--page));
}
footer .row {
  flex-wrap: wrap;
  justify-content: end;
}
@media (max-width: 500px) {
  footer .grow {
    flex-basis: 100%;
  }
}
footer {
  position: sticky;
  z-index: 2;
  bottom: 12px;
  gap: 8px;
  padding: 12px 16px;
  border-color: var(--accent);
  box-shadow: var(--shadow);
}
</style>
