<script setup lang="ts">
import { NSwitch } from 'naive-ui'
import { useId } from 'vue'

defineProps<{ label: string; hint: string }>()
const value = defineModel<boolean>({ required: true })
const id = useId()
</script>

<template>
  <div class="switch">
    <NSwitch v-model:value="value" :aria-labelledby="id" :aria-describedby="`${id}-hint`" />
    <div>
      <p :id="id" class="label" @click="value = !value">{{ label }}</p>
      <p :id="`${id}-hint`" class="muted small">{{ hint }}</p>
    </div>
  </div>
</template>

<style scoped>
.switch {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 12px;
}
.label {
  font-weight: 500;
  cursor: pointer;
}
</style>
