import path from "node:path";
import { chromium, type Locator, type Page } from "playwright-core";
import { expect } from "vitest";
import { CHROMIUM } from "./databases.js";

const DESKTOP = { width: 1200, height: 760 };
const PHONE = { width: 360, height: 740 };

/** One page of Chromium, and all that it did wrong. */
export class Tab {
  /** Console errors, exceptions and requests to other origins. */
  readonly faults: string[] = [];

  private constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("pageerror", (error) => this.faults.push(String(error)));
    page.on("request", (request) => request.url().startsWith(url) || this.faults.push(request.url()));
  }

  static async open(url: string): Promise<Tab> {
    const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
    return new Tab(await browser.newPage({ viewport: DESKTOP }), url);
  }

  async close(): Promise<void> {
    await this.page.context().browser()?.close();
  }

  async go(route: string): Promise<void> {
    await this.page.goto(`${this.url}/#/${route}`);
  }

  control(name: string): Locator {
    const named = { name, exact: true };
    return this.page.getByRole("button", named).or(this.page.getByRole("link", named));
  }

  /** By keyboard alone: Tab until it has the focus, then Enter. */
  async press(name: string): Promise<void> {
    const control = await this.control(name).elementHandle();
    for (let presses = 0; !(await control?.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses, `presses of Tab on the way to "${name}"`).toBeLessThan(200);
      await this.page.keyboard.press("Tab");
    }
    await this.page.keyboard.press("Enter");
  }

  async drop(files: Record<string, string[]>): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, lines] of entries) transfer.items.add(new File([`${lines.join("\n")}\n`], name));
      return transfer;
    }, Object.entries(files));
    await this.page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  }

  async sees(text: string | RegExp): Promise<void> {
    await this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Checks that the page fits a phone, and saves its pictures if asked to. */
  async look(name: string): Promise<void> {
    const { page } = this;
    const folder = process.env.SCREENSHOTS;
    const save = async (look: string): Promise<unknown> =>
      folder && page.screenshot({ path: path.join(folder, `${name}-${look}.png`), fullPage: true });
    await save("light");
    await page.emulateMedia({ colorScheme: "dark" });
    await save("dark");
    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize(PHONE);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), `width of ${name}`).toBe(PHONE.width);
    await save("phone");
    await page.setViewportSize(DESKTOP);
  }
}
