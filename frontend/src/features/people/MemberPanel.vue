<script setup lang="ts">
import { UsersRound } from '@lucide/vue'
import pLimit from 'p-limit'
import { reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { Group, User } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import SearchField from '@/design/SearchField.vue'
import SidePanel from '@/design/SidePanel.vue'

import UserName from './UserName.vue'

const { group } = defineProps<{ group: Group }>()
const emit = defineEmits<{ changed: []; close: [] }>()

const { t } = useI18n()
const attempt = useAttempt()
const shown = ref(group.memberCount ? 'members' : 'everyone')
const listing = useListing(
  (window) => {
    const query = { ...window, group: shown.value === 'members' ? group.id : undefined }
    return unwrap(api.GET('/api/admin/users', { params: { query } }))
  },
  [shown],
)
// The list is not loaded again after a tick, so a member who was removed by mistake is still there to tick.
const ticks = reactive(new Map<string, boolean>())
const inTurn = pLimit(1)
const isMember = (user: User) => ticks.get(user.id) ?? !!user.groupIds?.includes(group.id)

async function toggle(user: User) {
  const joins = !isMember(user)
  const { id } = group
  const send = () =>
    joins
      ? unwrap(api.POST('/api/admin/groups/{id}/members', { params: { path: { id } }, body: { userIds: [user.id] } }))
      : unwrap(api.DELETE('/api/admin/groups/{id}/members/{user}', { params: { path: { id, user: user.id } } }))
  ticks.set(user.id, joins)
  if (await inTurn(attempt, send)) emit('changed')
  else ticks.set(user.id, !joins)
}
</script>

<template>
  <SidePanel
    :label="t('groups.members')"
    :title="group.name"
    :subtitle="t('groups.membersLead')"
    @close="emit('close')"
  >
    <div class="tabs">
      <button v-for="tab in ['members', 'everyone']" :key="tab" :aria-current="shown === tab" @click="shown = tab">
        {{ t(`groups.${tab}`) }}
      </button>
    </div>
    <SearchField v-model="listing.typed" :label="t('users.search')" />
    <PagedList :label="t(`groups.${shown}`)" :listing>
      <template #default="{ item }">
        <label class="row grow">
          <input type="checkbox" :checked="isMember(item)" @change="toggle(item)" />
          <UserName :user="item" />
        </label>
      </template>
      <template #empty><EmptyState :icon="UsersRound" :title="t('groups.memberCount', 0)" /></template>
    </PagedList>
  </SidePanel>
</template>

<style scoped>
.tabs {
  margin-block: -12px 0;
}
label {
  gap: 14px;
  cursor: pointer;
}
</style>
