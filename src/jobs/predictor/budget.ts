export interface Resident {
  bytes: number;
  isSmall: boolean;
}

/**
 * Those of the `residents`, which come in order of their claim to stay, that must go. Small models have the first call
 * on the budget, and the first large one stays whatever its size. So the rest hold at most the budget plus one model,
 * and no large model pushes out a small one or is pushed out by it.
 */
export function overBudget<Each extends Resident>(residents: Each[], budgetBytes: number): Each[] {
  const isSmall = (resident: Each): boolean => resident.isSmall && resident.bytes <= budgetBytes;
  const large = residents.filter((resident) => !isSmall(resident));
  let keptBytes = 0;
  return [...residents.filter(isSmall), ...large].filter((resident) => {
    const stays = resident === large[0] || keptBytes + resident.bytes <= budgetBytes;
    if (stays) keptBytes += resident.bytes;
    return !stays;
  });
}
