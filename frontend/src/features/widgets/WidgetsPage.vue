<script setup lang="ts">
import { AppWindow, KeyRound, Pencil, Plus, Trash2 } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import PageFrame from '@/design/PageFrame.vue'

import CopyLine from './CopyLine.vue'
import WidgetDialog from './WidgetDialog.vue'
import { scriptTag, type Widget, type WidgetWithSecret } from './widgets'

const { t } = useI18n()
const confirm = useConfirmedDelete()
const listing = useListing((query) => unwrap(api.GET('/api/admin/widgets', { params: { query } })))
const dialog = shallowRef<{ widget?: Widget }>()
const issued = shallowRef<WidgetWithSecret>()
const grants = ({ collections, dataSources, tools }: Widget) => [...collections, ...dataSources, ...tools]

function saved(made?: WidgetWithSecret) {
  issued.value = made ?? issued.value
  void listing.reload()
}

function rotate({ id, name }: Widget) {
  const replace = async () =>
    (issued.value = await unwrap(api.POST('/api/admin/widgets/{id}/secret', { params: { path: { id } } })))
  confirm(t('widgets.rotateTitle'), t('widgets.rotateText', { name }), replace, t('widgets.replace'))
}

function remove({ id, name }: Widget) {
  confirm(t('widgets.deleteTitle'), t('widgets.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/widgets/{id}', { params: { path: { id } } }))
    if (issued.value?.id === id) issued.value = undefined
    await listing.reload()
  })
}
</script>

<template>
  <PageFrame :title="t('widgets.title')" :lead="t('widgets.lead')">
    <template #actions>
      <NButton type="primary" @click="dialog = {}"
        ><template #icon><Plus /></template>{{ t('widgets.new') }}</NButton
      >
    </template>
    <div class="stack">
      <div v-if="issued" class="issued card stack" role="alert">
        <h2>{{ t('widgets.secretOf', { name: issued.name }) }}</h2>
        <p class="muted">{{ t('widgets.shownOnce') }}</p>
        <CopyLine :text="issued.secret" :label="t('widgets.secretOf', { name: issued.name })">
          <NButton size="small" @click="issued = undefined">{{ t('keys.done') }}</NButton>
        </CopyLine>
      </div>
      <PagedList :label="t('widgets.title')" :listing>
        <template #default="{ item }">
          <div class="about">
            <p class="name">{{ item.name }}</p>
            <p class="muted small">{{ item.origins.join(' · ') }}</p>
          </div>
          <div class="actions row">
            <IconButton
              :icon="Pencil"
              :label="t('widgets.edit', { name: item.name })"
              @click="dialog = { widget: item }"
            />
            <IconButton :icon="KeyRound" :label="t('widgets.rotate', { name: item.name })" @click="rotate(item)" />
            <IconButton :icon="Trash2" :label="t('widgets.delete', { name: item.name })" @click="remove(item)" />
          </div>
          <div class="tags whole row">
            <span v-for="(name, at) in grants(item)" :key="at" class="tag">{{ name }}</span>
            <span v-if="!grants(item).length" class="tag warning">{{ t('widgets.nothingGranted') }}</span>
            <span class="muted small">{{ t(item.allowsAnonymous ? 'widgets.forAnyone' : 'widgets.forVouched') }}</span>
          </div>
          <CopyLine class="whole" :text="scriptTag(item)" :label="t('widgets.scriptTag', { name: item.name })" />
        </template>
        <template #empty>
          <EmptyState :icon="AppWindow" :title="t('widgets.none')" :text="t('widgets.noneText')" />
        </template>
      </PagedList>
    </div>
    <WidgetDialog v-if="dialog" :widget="dialog.widget" @saved="saved" @close="dialog = undefined" />
  </PageFrame>
</template>

<style scoped>
.issued {
  gap: 8px;
  padding: 16px;
  border-color: var(--accent);
  overflow-wrap: anywhere;
}
.about {
  flex: 1 1 100px;
}
.name {
  font-weight: 500;
}
.actions,
.tags {
  gap: 4px 6px;
}
.tags {
  flex-wrap: wrap;
}
.whole {
  flex-basis: 100%;
}
</style>
