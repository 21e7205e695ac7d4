import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{createHash as e}from"node:crypto";function n(t){return e("sha256").update(JSON.stringify(t)).digest("hex").slice(0,32)}export{n as a};
