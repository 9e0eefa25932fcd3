const SYMBOLS = `H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
  Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu
  Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
  Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og`.split(/\s+/);

/** In picometres, from hydrogen to curium (Cordero et al., 2008). */
const RADII = `31 28 128 96 84 76 71 66 57 58 166 141 121 111 107 105 102 106
  203 176 170 160 153 139 139 132 126 124 132 122 122 120 119 120 120 116
  220 195 190 175 164 154 147 146 142 139 145 144 142 139 139 138 139 140
  244 215 207 204 203 201 199 198 198 196 194 192 192 189 190 187 187
  175 170 162 151 144 141 136 136 132 145 146 148 140 150 150 260 221 215 206 200 196 190 187 180 169`
  .split(/\s+/)
  .map(Number);

const NUMBERS = new Map(SYMBOLS.map((symbol, i) => [symbol.toUpperCase(), i + 1])).set("D", 1).set("T", 1);

/** In any case. Deuterium and tritium are hydrogen. */
export const atomicNumber = (symbol: string): number | undefined => NUMBERS.get(symbol.trim().toUpperCase());

export const elementSymbol = (number: number): string => SYMBOLS[number - 1] ?? `#${number}`;

export const isElement = (number: number): boolean => SYMBOLS[number - 1] !== undefined;

/** In ångström. */
export const covalentRadius = (number: number): number => (RADII[number - 1] ?? 170) / 100;
