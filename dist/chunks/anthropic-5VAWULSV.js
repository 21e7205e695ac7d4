import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b,c,d,e}from"./chunk-SFGEYXKX.js";import"./chunk-7RPX2BKU.js";import"./chunk-3OXDYIFK.js";import"./chunk-ICURD5YG.js";import"./chunk-NTDBWNEK.js";import"./chunk-YTEEYUIR.js";import"./chunk-HFHZAMUV.js";export{e as anthropicModel,d as asFailure,a as bodyOf,c as clientOf,b as replyOf};
