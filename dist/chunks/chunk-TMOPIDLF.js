import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{createHash as e}from"node:crypto";function r(t){return e("sha256").update(JSON.stringify(t)).digest("hex").slice(0,32)}export{r as a};
