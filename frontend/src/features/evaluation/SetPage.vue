<script setup lang="ts">
import { Pencil, Play, Trash2 } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import BackLink from '@/design/BackLink.vue'
import { useConfirmedDelete } from '@/design/confirm'
import FormDialog from '@/design/FormDialog.vue'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import { useAsker } from '@/features/playground/asker'
import AskerField from '@/features/playground/AskerField.vue'
import CollectionsField from '@/features/playground/CollectionsField.vue'

import QuestionList from './QuestionList.vue'
import RunList from './RunList.vue'
import SetDialog from './SetDialog.vue'
import { toRun, toSet } from './sets'

const { id } = defineProps<{ id: string }>()

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const confirmDelete = useConfirmedDelete()
const params = { path: { id } }
const dialog = ref<'change' | 'run'>()
const { user, collections, asker } = useAsker()
const showsRuns = computed(() => route.query.tab === 'runs')
const { data: set, error, reload } = useLoaded(() => unwrap(api.GET('/api/admin/evaluation/sets/{id}', { params })))

async function start() {
  const run = await unwrap(api.POST('/api/admin/evaluation/sets/{id}/runs', { params, body: asker.value }))
  await router.push(toRun(run.id))
}

function remove(name: string) {
  confirmDelete(t('evaluation.set.deleteTitle'), t('evaluation.set.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/evaluation/sets/{id}', { params }))
    await router.replace({ query: {} })
  })
}
</script>

<template>
  <PageFrame :title="set?.name ?? t('evaluation.title')" :lead="set?.description ?? ''">
    <template #before>
      <BackLink :to="{ name: 'evaluation' }">{{ t('evaluation.set.all') }}</BackLink>
    </template>
    <template v-if="set" #actions>
      <div class="row">
        <NButton type="primary" :disabled="!set.questionCount" @click="dialog = 'run'"
          ><template #icon><Play /></template>{{ t('evaluation.run.start') }}</NButton
        >
        <IconButton :icon="Pencil" :label="t('evaluation.set.change')" @click="dialog = 'change'" />
        <IconButton :icon="Trash2" :label="t('evaluation.set.delete')" @click="remove(set.name)" />
      </div>
    </template>

    <LoadState v-if="!set" :error @retry="reload" />
    <template v-else>
      <div class="tabs">
        <button :aria-current="!showsRuns" @click="router.replace(toSet(id))">
          {{ t('evaluation.questions.title') }}
        </button>
        <button :aria-current="showsRuns" @click="router.replace(toSet(id, 'runs'))">
          {{ t('evaluation.runs.title') }}
        </button>
      </div>
      <RunList v-if="showsRuns" :id />
      <QuestionList v-else :id @changed="reload" />

      <SetDialog v-if="dialog === 'change'" :set @saved="set = $event" @close="dialog = undefined" />
      <FormDialog
        v-if="dialog === 'run'"
        :title="t('evaluation.run.start')"
        :submit-label="t('evaluation.run.submit')"
        :action="start"
        @close="dialog = undefined"
      >
        <p class="muted">{{ t('evaluation.run.lead') }}</p>
        <AskerField v-model="user" />
        <CollectionsField v-model="collections" />
      </FormDialog>
    </template>
  </PageFrame>
</template>
