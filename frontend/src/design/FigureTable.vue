<script setup lang="ts">
defineProps<{ label: string }>()
</script>

<template>
  <div class="scroller" tabindex="0" role="group" :aria-label="label">
    <table>
      <slot />
    </table>
  </div>
</template>

<style scoped>
.scroller {
  position: relative;
  overflow: auto;
  border-radius: inherit;
  outline-offset: -2px;
}
table {
  width: 100%;
  border-spacing: 0;
  font-variant-numeric: tabular-nums;
}
:deep(:where(th, td)) {
  padding: 8px 12px;
  font-weight: 400;
  text-align: end;
  vertical-align: top;
}
:deep(:where(tr > :first-child)) {
  text-align: start;
}
:deep(thead th) {
  color: var(--muted);
  font-size: var(--text-xs);
  font-weight: 600;
}
:deep(:is(tbody, tfoot) :is(th, td)) {
  border-top: 1px solid var(--line);
}
</style>
