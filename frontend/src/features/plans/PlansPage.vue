<script setup lang="ts">
import { Plus, Sparkles } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import type { PlanDefinition } from '@/api/types'
import PageFrame from '@/design/PageFrame.vue'

import DraftDialog from './DraftDialog.vue'
import ImportDialog from './ImportDialog.vue'
import PlanList from './PlanList.vue'
import PlanPage from './PlanPage.vue'

const NEW = 'new'

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const dialog = ref<'import' | 'draft'>()
const proposal = shallowRef<PlanDefinition>()
// A plan that is saved for the first time gets its address, and its editor stays as it is.
const editor = ref<string>()
let created: string | undefined

watch(
  () => route.query.plan,
  (plan) => {
    if (!plan || plan !== created) editor.value = plan?.toString()
    if (plan !== NEW) proposal.value = undefined
    created = undefined
  },
  { immediate: true },
)

function begin(from?: PlanDefinition) {
  proposal.value = from
  return router.push({ query: { plan: NEW } })
}

function giveAddress(id: string) {
  created = id
  return router.replace({ query: { plan: id } })
}
</script>

<template>
  <PlanPage v-if="editor" :id="editor === NEW ? undefined : editor" :key="editor" :proposal @created="giveAddress" />
  <PageFrame v-else :title="t('plans.title')" :lead="t('plans.lead')">
    <template #actions>
      <div class="actions row">
        <NButton @click="dialog = 'import'">{{ t('plans.import.title') }}</NButton>
        <NButton @click="dialog = 'draft'"
          ><template #icon><Sparkles /></template>{{ t('plans.draft.title') }}</NButton
        >
        <NButton type="primary" @click="begin()"
          ><template #icon><Plus /></template>{{ t('plans.new') }}</NButton
        >
      </div>
    </template>
    <PlanList />
  </PageFrame>
  <ImportDialog v-if="dialog === 'import'" @close="dialog = undefined" />
  <DraftDialog v-if="dialog === 'draft'" :begin @close="dialog = undefined" />
</template>

<style scoped>
.actions {
  flex-wrap: wrap;
}
</style>
