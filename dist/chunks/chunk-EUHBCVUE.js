import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{setFlagsFromString as n}from"node:v8";function e(){n("--liftoff-only")}function i(){let o=new AbortController;for(let r of["SIGINT","SIGTERM"])process.once(r,()=>o.abort());return o.signal}export{e as a,i as b};
