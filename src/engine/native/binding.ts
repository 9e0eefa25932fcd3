export interface Addon {
  mapFile(file: string): object;
  view(region: object, offset: number, bytes: number): ArrayBuffer;
}
