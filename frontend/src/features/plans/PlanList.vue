<script setup lang="ts">
import { Play, SearchX, Workflow } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { useErrorText } from '@/api/requests'
import type { Plan } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SearchField from '@/design/SearchField.vue'
import { useToolWords } from '@/features/tools/words'

import { fetchPlans } from './catalogue'
import { KINDS } from './draft'
import { KIND_ICONS } from './kinds'

const { t, n } = useI18n()
const errorText = useErrorText()
const words = useToolWords()
const listing = useListing(({ search }) => fetchPlans(search))
const groups = computed(() => {
  const byGroup = new Map<string, Plan[]>()
  for (const plan of listing.page?.items ?? [])
    byGroup.set(plan.serviceGroup, [...(byGroup.get(plan.serviceGroup) ?? []), plan])
  return [...byGroup].sort(([one], [other]) => one.localeCompare(other))
})

function facts(plan: Plan) {
  const { toolName, steps, version, published } = plan
  const all = [toolName, t('plans.stepCount', steps.length), t('plans.version', { version })]
  return [...all, ...(published ? [words.audience(plan)] : [])].join(' · ')
}
</script>

<template>
  <LoadState v-if="!listing.page" :error="listing.error" @retry="listing.reload" />
  <div v-else-if="!listing.page.total && !listing.search && !listing.typed" class="card">
    <EmptyState :icon="Workflow" :title="t('plans.none')" :text="t('plans.noneText')" />
    <ul class="kinds columns plain-list" :aria-label="t('plans.sections.steps')">
      <li v-for="kind in KINDS" :key="kind">
        <h3 class="row"><component :is="KIND_ICONS[kind]" class="muted" />{{ t(`plans.kinds.${kind}`) }}</h3>
        <p class="muted small">{{ t(`plans.kinds.${kind}Text`) }}</p>
      </li>
    </ul>
  </div>
  <template v-else>
    <SearchField v-model="listing.typed" :label="t('plans.search')" />
    <ProblemNote v-if="listing.error" :text="errorText(listing.error)">
      <NButton size="small" @click="listing.reload">{{ t('common.retry') }}</NButton>
    </ProblemNote>
    <div v-if="!groups.length" class="card" role="status">
      <EmptyState :icon="SearchX" :title="t('people.noMatch')" />
    </div>
    <section v-for="[group, plans] in groups" :key="group" class="stack">
      <h2 class="eyebrow">{{ group }}</h2>
      <ul class="plans card plain-list divided" :aria-label="group">
        <li v-for="plan in plans" :key="plan.id" class="row">
          <div class="grow">
            <h3>
              <RouterLink :to="{ query: { plan: plan.id } }">{{ plan.name }}</RouterLink>
            </h3>
            <p v-if="plan.description" class="truncate">{{ plan.description }}</p>
            <p class="muted small">{{ facts(plan) }}</p>
          </div>
          <span class="tag" :class="plan.published ? 'published' : 'muted'">{{
            t(plan.published ? 'plans.published' : 'plans.unpublished')
          }}</span>
          <RouterLink
            class="run row"
            :to="{ name: 'start-plan', params: { id: plan.id } }"
            :aria-label="t('plans.runNamed', { name: plan.name })"
            ><Play />{{ t('plans.run') }}</RouterLink
          >
        </li>
      </ul>
    </section>
    <p v-if="listing.page.total > listing.page.items.length" class="muted small" role="status">
      {{ t('plans.more', { shown: n(listing.page.items.length), total: n(listing.page.total) }) }}
    </p>
  </template>
</template>

<style scoped>
.kinds {
  grid-template-columns: repeat(auto-fit, minmax(180px, 1fr));
  padding: clamp(16px, 3vw, 24px);
  border-top: 1px solid var(--line);
}
.kinds p {
  margin-top: 4px;
}
section {
  gap: 8px;
}
.plans li {
  position: relative;
  flex-wrap: wrap;
  gap: 4px 16px;
  padding: 14px clamp(12px, 3vw, 20px);
}
.plans .grow {
  flex-basis: 260px;
}
.plans h3 {
  font-size: var(--text-md);
}
a {
  text-decoration: none;
}
h3 a {
  color: inherit;
}
h3 a::after {
  position: absolute;
  inset: 0;
  content: '';
}
h3 a:hover,
.published {
  color: var(--accent-strong);
}
.run {
  position: relative;
  gap: 6px;
  padding: 6px 10px;
  border-radius: 8px;
}
.run:hover {
  background: var(--hover);
}
</style>
