<script setup lang="ts">
import { ArrowLeft, Download, History, Play, Trash2 } from '@lucide/vue'
import { useEventListener } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { computed, nextTick, ref, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave, onBeforeRouteUpdate, useRouter } from 'vue-router'

import { useSubmission } from '@/api/requests'
import type { Plan, PlanDefinition } from '@/api/types'
import { appPath } from '@/basePath'
import { useConfirmedDelete } from '@/design/confirm'
import IconButton from '@/design/IconButton.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import { usePlanEditing } from './editing'
import PlanFields from './PlanFields.vue'
import PublishDialog from './PublishDialog.vue'
import VersionPanel from './VersionPanel.vue'

const props = defineProps<{ plan?: Plan; proposal?: PlanDefinition }>()
const emit = defineEmits<{ created: [id: string] }>()

const { t } = useI18n()
const router = useRouter()
const confirmDelete = useConfirmedDelete()
const form = useTemplateRef('form')
const editing = usePlanEditing(props.plan, props.proposal)
const { saved, draft, changed, overtaken, problems, generation } = editing
const showing = ref<'publication' | 'history'>()
const standing = computed(() => {
  if (!saved.value) return t(props.proposal ? 'plans.editor.proposed' : 'plans.editor.newLead')
  const { version, published } = saved.value
  return `${t('plans.version', { version })} · ${t(published ? 'plans.published' : 'plans.unpublished')}`
})

let anyway = false
const { busy, problem, submit } = useSubmission(() => editing.save({ anyway }))

/** Tells whether all is saved. */
async function save(despiteOthers = false) {
  const before = saved.value?.id
  anyway = despiteOthers
  if (changed.value || !saved.value) await submit()
  if (saved.value && saved.value.id !== before) emit('created', saved.value.id)
  if (problems.strict.value) await showProblem()
  return !!saved.value && !changed.value
}

async function showProblem() {
  await nextTick()
  form.value?.querySelector('section [role=alert]')?.scrollIntoView({ block: 'center' })
}

async function run() {
  if (await save()) await router.push({ name: 'start-plan', params: { id: saved.value!.id } })
}

async function openPublication() {
  if (await save()) showing.value = 'publication'
}

const mayDiscard = () => !changed.value || confirm(t('plans.editor.discardQuestion'))

function discard() {
  if (mayDiscard()) editing.adopt(typeof overtaken.value === 'object' ? overtaken.value : saved.value!)
}

async function restore(version: number) {
  if (!mayDiscard()) return
  await editing.restore(version)
  showing.value = undefined
}

function askToDelete() {
  confirmDelete(t('plans.deleteTitle'), t('plans.deleteText', { name: saved.value!.name }), async () => {
    await editing.remove()
    await router.replace({ query: {} })
  })
}

watch(draft, () => (problem.value = ''), { deep: true })
onBeforeRouteLeave(mayDiscard)
onBeforeRouteUpdate(({ query }) => (!!saved.value && query.plan === saved.value.id) || mayDiscard())
useEventListener('beforeunload', (event) => changed.value && event.preventDefault())
</script>

<template>
  <PageFrame :title="saved?.name ?? t('plans.new')" :lead="standing">
    <template #before>
      <RouterLink class="back row" :to="{ query: {} }"><ArrowLeft />{{ t('plans.all') }}</RouterLink>
    </template>
    <template #actions>
      <div v-if="saved" class="actions row">
        <NButton @click="run"
          ><template #icon><Play /></template>{{ t('plans.run') }}</NButton
        >
        <NButton :type="saved.published ? 'default' : 'primary'" @click="openPublication">{{
          t(saved.published ? 'plans.publish.change' : 'plans.publish.action')
        }}</NButton>
        <IconButton :icon="History" :label="t('plans.history.title')" @click="showing = 'history'" />
        <a
          class="export"
          download
          :href="appPath(`/api/admin/plans/${saved.id}/export`)"
          :aria-label="t('plans.export')"
          :title="t('plans.export')"
          ><Download
        /></a>
        <IconButton :icon="Trash2" :label="t('plans.delete')" @click="askToDelete" />
      </div>
    </template>

    <!-- The server checks every field, also those of a closed step, and its findings are shown in place. -->
    <form ref="form" class="stack" novalidate :aria-label="t('plans.editor.title')" @submit.prevent="save()">
      <PlanFields :key="generation" v-model="draft" :problems-at="problems.at" />
      <footer v-if="changed || !saved" class="card stack">
        <ProblemNote v-if="overtaken === 'deleted'" :text="t('plans.editor.deleted')">
          <NButton size="small" @click="save(true)">{{ t('plans.editor.saveAsNew') }}</NButton>
        </ProblemNote>
        <ProblemNote
          v-else-if="overtaken"
          :text="t('plans.editor.overtaken', { author: overtaken.updatedBy, version: overtaken.version })"
        >
          <NButton size="small" @click="showing = 'history'">{{ t('plans.editor.seeTheirs') }}</NButton>
          <NButton size="small" @click="save(true)">{{ t('plans.editor.saveAnyway') }}</NButton>
        </ProblemNote>
        <ProblemNote :text="problem" />
        <div class="actions row">
          <span class="state" role="status">
            <button v-if="problems.count.value" type="button" class="danger" @click="showProblem">
              {{ t('plans.editor.problems', problems.count.value) }}
            </button>
            <template v-else>{{ t('plans.editor.unsaved') }}</template>
          </span>
          <NButton v-if="saved" :disabled="busy" @click="discard">{{ t('settings.discard') }}</NButton>
          <NButton type="primary" attr-type="submit" :loading="busy">{{ t('common.save') }}</NButton>
        </div>
      </footer>
    </form>

    <template v-if="saved">
      <PublishDialog
        v-if="showing === 'publication'"
        :plan="saved"
        :publish="editing.publish"
        @close="showing = undefined"
      />
      <VersionPanel v-if="showing === 'history'" :plan="saved" :restore @close="showing = undefined" />
    </template>
  </PageFrame>
</template>

<style scoped>
.back {
  justify-self: start;
  margin-bottom: -12px;
  text-decoration: none;
}
.actions,
footer .problem {
  flex-wrap: wrap;
}
footer .problem :deep(.grow) {
  flex-basis: 200px;
}
.export {
  padding: 8px;
  border-radius: 8px;
  color: var(--muted);
  line-height: 0;
}
.export:hover {
  background: var(--hover);
  color: var(--text);
}
form {
  gap: 24px;
}
/* A focused field must not lie under the save bar. */
form :deep(section :is(input, textarea, select, summary, button)) {
  scroll-margin-block: 48px 140px;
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
.state {
  flex: 1;
}
.state button {
  text-decoration: underline;
}
</style>
