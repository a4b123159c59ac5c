<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import CheckList from '@/design/CheckList.vue'
import FormDialog from '@/design/FormDialog.vue'
import LoadState from '@/design/LoadState.vue'
import TextField from '@/design/TextField.vue'
import { useNameList } from '@/features/people/audience'
import GroupChoice from '@/features/people/GroupChoice.vue'
import SwitchField from '@/features/settings/SwitchField.vue'

import { fetchGrantable, type Widget, type WidgetWithSecret } from './widgets'

const KINDS = ['collections', 'dataSources', 'tools'] as const

const { widget } = defineProps<{ widget?: Widget }>()
const emit = defineEmits<{ saved: [made?: WidgetWithSecret] }>()

const { t } = useI18n()
const list = useNameList()
const { data: grantable, error, reload } = useLoaded(fetchGrantable)
const origins = ref(widget?.origins.join('\n') ?? '')
const form = reactive({
  name: widget?.name ?? '',
  collections: widget?.collections ?? [],
  dataSources: widget?.dataSources ?? [],
  tools: widget?.tools ?? [],
  groups: widget?.groups ?? [],
  allowsAnonymous: widget?.allowsAnonymous ?? false,
})
const granted = computed(() =>
  KINDS.flatMap((kind) => [...(grantable.value?.[kind] ?? [])].filter(({ name }) => form[kind].includes(name))),
)
const notPublic = computed(() => granted.value.filter(({ visibility }) => visibility !== 'public'))
const outOfReach = computed(() =>
  granted.value.filter(
    (each) => each.visibility === 'private' && 'groups' in each && !each.groups.some((g) => form.groups.includes(g)),
  ),
)
const named = (things: { name: string }[]) => ({ names: list(things.map(({ name }) => name)) })

function optionsOf(kind: (typeof KINDS)[number]) {
  const names = new Set([...grantable.value![kind].map(({ name }) => name), ...(widget?.[kind] ?? [])])
  return [...names].map((name) => ({ value: name, label: name }))
}

async function save() {
  const body = { ...form, origins: origins.value.split(/[\s,]+/).filter(Boolean) }
  if (!widget) return emit('saved', await unwrap(api.POST('/api/admin/widgets', { body })))
  await unwrap(api.PUT('/api/admin/widgets/{id}', { params: { path: { id: widget.id } }, body }))
  emit('saved')
}
</script>

<template>
  <FormDialog
    :title="t(widget ? 'widgets.editTitle' : 'widgets.new')"
    :submit-label="t('common.save')"
    :action="save"
    wide
  >
    <TextField v-model="form.name" :label="t('widgets.name')" :hint="t('widgets.nameHint')" />
    <TextField v-model="origins" type="textarea" code :label="t('widgets.origins')" :hint="t('widgets.originsHint')" />
    <LoadState v-if="!grantable" :error @retry="reload" />
    <template v-for="kind in KINDS" v-else :key="kind">
      <CheckList
        v-if="optionsOf(kind).length"
        v-model="form[kind]"
        :label="t(`widgets.${kind}`)"
        :options="optionsOf(kind)"
      />
    </template>
    <GroupChoice v-model="form.groups" :hint="t('widgets.groupsHint')" />
    <p v-if="outOfReach.length" class="warning small" role="status">{{ t('widgets.outOfReach', named(outOfReach)) }}</p>
    <SwitchField v-model="form.allowsAnonymous" :label="t('widgets.anonymous')" :hint="t('widgets.anonymousHint')" />
    <p v-if="form.allowsAnonymous && notPublic.length" class="warning small" role="status">
      {{ t('widgets.notPublic', named(notPublic)) }}
    </p>
  </FormDialog>
</template>
